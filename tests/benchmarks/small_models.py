"""Accuracy against the size of the saved file: termsieve beside its peers, in one run.

    python tests/benchmarks/small_models.py [CORPUS ...] [--output outputs/tables]

It needs the `benchmarks` extra and the corpora that data/README.md lists, and writes the table
`small_models_CORPUS` that notebook 17 shows. Every model learns from the training rows and is
scored once on the test rows. Times are CPU seconds of this process, after imports.

The defaults of termsieve were designed on the training rows of Banking77, 20 Newsgroups, the
sentences and the first split of SMS spam. They were fixed before any run on the other three.
"""

import argparse
import gzip
import pickle
import re
import time
import warnings
from functools import partial
from importlib.metadata import version
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import nltk
import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.feature_selection import SelectKBest, chi2
from sklearn.metrics import f1_score
from sklearn.model_selection import train_test_split
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from termsieve import TermClassifier, load_corpus
from termsieve.book.store import save_table
from termsieve.corpora.download import data_folder
from termsieve.text import porter_stemmer

SIZES = [10, 20, 50, 100, 200, 300, 500, 1000, 2000]
# Dimensions, the longest n-gram, and the rows that quantising keeps. It needs at least 256.
FASTTEXT = ([4, 8, 16, 32], [1, 2], [300, 1000, 3000, 10_000])
EMBEDDER = "Xenova/all-MiniLM-L6-v2"
PACKAGES = ["termsieve", "scikit-learn", "fasttext-wheel", "onnxruntime"]


def divided(texts, labels, seed=0):
    """Training texts, test texts, training labels and test labels: 70% to 30%, by category."""
    texts, labels = np.array(texts, dtype=object), np.array(labels, dtype=object)
    return train_test_split(texts, labels, test_size=0.3, stratify=labels, random_state=seed)


def banking77():
    train, test = (pd.read_csv(data_folder() / f"banking77-{p}.csv.gz") for p in ("train", "test"))
    yield [part[name].to_numpy(object) for name in ("text", "category") for part in (train, test)]


def sms():
    table = pd.read_csv(data_folder() / "sms-spam.tsv.gz", sep="\t", quoting=3)
    table = table.drop_duplicates("msg")
    return (divided(table["msg"], table["label"], seed) for seed in range(5))


def named(name):
    corpus = load_corpus(name, as_text=True)
    yield corpus.train.X, corpus.test.X, corpus.train.y, corpus.test.y


def nltk_folder(name):
    return Path(nltk.data.find(f"corpora/{name}"))


def reviews():
    files = sorted(nltk_folder("movie_reviews").glob("*/*.txt"))
    yield divided([file.read_text("latin-1") for file in files], [f.parent.name for f in files])


def sentences():
    files = sorted(nltk_folder("sentence_polarity").glob("rt-polarity.*"))
    rows = [(line, f.suffix[1:]) for f in files for line in f.read_text("latin-1").split("\n")]
    yield divided(*zip(*(row for row in rows if row[0]), strict=True))


def questions():
    """TREC's own split, in its six coarse categories."""
    train, test = (
        np.array(re.findall(r"(\w+):\w+ (.*)", file.read_text("latin-1")), dtype=object)
        for file in (nltk_folder("qc") / "train.txt", nltk_folder("qc") / "test.txt")
    )
    yield train[:, 1], test[:, 1], train[:, 0], test[:, 0]


def saved(save):
    with TemporaryDirectory() as folder:
        save(str(Path(folder) / "model"))
        return (Path(folder) / "model").read_bytes()


# Each model yields its setting, its file, and a function that labels texts.


def default(texts, y):
    porter_stemmer.cache_clear()
    model = TermClassifier().fit(texts, y)
    yield f"k={len(model.terms_)}", saved(model.save), model.predict


def at_sizes(texts, y, sizes=SIZES):
    for k in sizes:  # the folds only calibrate, so two will do
        model = TermClassifier(k, sizes=[k], folds=2).fit(texts, y)
        yield f"k={k}", saved(model.save), model.predict


def pipeline(texts, y):
    svm = LinearSVC() if y.ndim == 1 else OneVsRestClassifier(LinearSVC())
    model = make_pipeline(TfidfVectorizer(), svm).fit(texts, y)
    yield "all words", pickle.dumps(model), model.predict


def after_chi2(texts, y):
    """As small as its pickle can easily be: the chosen words alone, and weights of 32 bits."""
    vectorizer = TfidfVectorizer()
    vectors = vectorizer.fit_transform(texts)
    for k in [*SIZES, 3000, 5000]:
        if k <= vectors.shape[1]:
            kept = SelectKBest(chi2, k=k).fit(vectors, y).get_support()
            words = vectorizer.get_feature_names_out()[kept].tolist()
            reduced = TfidfVectorizer(vocabulary=words, dtype=np.float32)
            model = make_pipeline(reduced, LinearSVC()).fit(texts, y)
            model[-1].coef_ = model[-1].coef_.astype(np.float32)
            yield f"k={k}", pickle.dumps(model), model.predict


def quantised_fasttext(texts, y):
    """On lower-cased text with each sign set apart, and retrained after the cut."""
    import fasttext

    def lines(documents):
        return [" ".join(re.findall(r"\w+|[^\w\s]", text.lower())) for text in documents]

    def predict(model, documents):
        return [label.removeprefix("__label__") for [label] in model.predict(lines(documents))[0]]

    with TemporaryDirectory() as folder:
        data, whole = Path(folder) / "train.txt", str(Path(folder) / "whole.bin")
        rows = [f"__label__{label} {line}\n" for label, line in zip(y, lines(texts), strict=True)]
        data.write_text("".join(np.random.default_rng(0).permutation(rows)), encoding="utf-8")
        # With fewer than ten threads, fastText 0.9.2 leaves part of its matrix uninitialised.
        options = {"input": str(data), "epoch": 25, "lr": 0.5, "thread": 10, "verbose": 0}
        for dim, ngrams in product(*FASTTEXT[:2]):
            trained = fasttext.train_supervised(
                dim=dim, wordNgrams=ngrams, bucket=200_000, **options
            )
            trained.save_model(whole)
            for cutoff in FASTTEXT[2]:
                model = fasttext.load_model(whole)
                model.quantize(cutoff=cutoff, retrain=True, qnorm=True, **options)
                setting = f"dim={dim}, wordNgrams={ngrams}, cutoff={cutoff}"
                yield setting, saved(model.save_model), partial(predict, model)


EMBEDDED = {}  # by text, since the splits of a corpus share their texts


def embeddings(texts, y):
    """The 8-bit ONNX copy of all-MiniLM-L6-v2, with LinearSVC on the mean of its tokens."""
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    files = [hf_hub_download(EMBEDDER, f) for f in ("onnx/model_quantized.onnx", "tokenizer.json")]
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    network, tokenizer = (
        onnxruntime.InferenceSession(files[0], options),
        Tokenizer.from_file(files[1]),
    )
    tokenizer.padding = None
    encode = tokenizer.compile().encode

    def embed(documents):
        for text in set(documents) - EMBEDDED.keys():
            ids = np.array([encode(text).ids])
            given = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
            mean = network.run(None, given)[0][0].mean(axis=0)
            EMBEDDED[text] = mean / np.linalg.norm(mean)
        return np.array([EMBEDDED[text] for text in documents])

    svm = LinearSVC().fit(embed(texts), y)
    file = b"".join(Path(name).read_bytes() for name in files) + pickle.dumps(svm)
    yield "8 bits", file, lambda documents: svm.predict(embed(documents))


PLAIN = {"termsieve, default": default, "TF-IDF and LinearSVC": pipeline}
FEW = PLAIN | {"termsieve": partial(at_sizes, sizes=[200])}
ALL = PLAIN | {
    "termsieve": at_sizes,
    "chi2 and LinearSVC": after_chi2,
    "fastText, quantised": quantised_fasttext,
    "MiniLM and LinearSVC": embeddings,
}
CORPORA = {
    "banking77": (banking77, ALL),
    "sms": (sms, ALL),
    "20newsgroups": (partial(named, "20newsgroups"), FEW),
    "sentences": (sentences, FEW),
    "ohsumed-23": (partial(named, "ohsumed-23"), FEW),
    "reviews": (reviews, FEW),
    "questions": (questions, FEW),
}


def measured(splits, models):
    for split, (texts, test, y, truth) in enumerate(splits):
        for name, fits in models.items():
            started = time.process_time()
            for setting, file, predict in fits(texts, y):
                seconds = time.process_time() - started
                yield {
                    "split": split,
                    "model": name,
                    "setting": setting,
                    "macro_f1": round(100 * f1_score(truth, predict(test), average="macro"), 2),
                    "bytes": len(file),
                    "gzipped": len(gzip.compress(file)),
                    # The others share work between their settings.
                    "seconds": round(seconds, 2) if name in PLAIN else None,
                }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", default=list(CORPORA))
    parser.add_argument("--output", type=Path, default=Path("outputs/tables"))
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")  # the smallest models miss categories, as they must
    for name in arguments.corpora:
        splits, models = CORPORA[name]
        table = pd.DataFrame(measured(splits(), models))
        record = {
            "study": "tests/benchmarks/small_models.py",
            "corpus": name,
            "settings": {},
            "seed": 0,
            "data_sha256": None,
            "versions": {package: version(package) for package in PACKAGES},
        }
        save_table(arguments.output, f"small_models_{name}", table, record)
        print(name, table[table["model"].isin(PLAIN)].to_string(index=False), sep="\n", flush=True)


if __name__ == "__main__":
    main()
