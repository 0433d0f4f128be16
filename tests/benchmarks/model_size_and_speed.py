"""A saved model of 200 terms beside a pickled scikit-learn pipeline on all terms.

    python tests/benchmarks/model_size_and_speed.py [--model model.json] [--rounds 3]

Both learn from the training posts of 20 Newsgroups and label its test posts. Speeds are from the
median CPU time of this process, after imports; every run starts with no stems remembered.
"""

import argparse
import pickle
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from termsieve import cli, load_corpus
from termsieve.classifier import TermClassifier
from termsieve.text import porter_stemmer

K = 200


def seconds(work):
    porter_stemmer.cache_clear()
    started = time.process_time()
    work()
    return time.process_time() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", help="one that model_suspects.py saved; default: train it")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    corpus = load_corpus("20newsgroups", as_text=True)
    train, test = corpus.train, corpus.test
    if arguments.model:
        ours = TermClassifier.load(arguments.model)
    else:
        ours = TermClassifier(K, sizes=[K], folds=2).fit(train)
    peer = make_pipeline(TfidfVectorizer(sublinear_tf=True, stop_words="english"), LinearSVC())
    peer.fit(train.X, train.y)

    with TemporaryDirectory() as folder:
        saved, pickled, posts, out = (
            Path(folder) / name for name in ("model.json", "model.pkl", "posts.csv", "out.csv")
        )
        ours.save(saved)
        pickled.write_bytes(pickle.dumps(peer))
        pd.DataFrame({"text": test.X}).to_csv(posts, index=False)

        def peer_on_file():
            table = pd.read_csv(posts)
            labels = pickle.loads(pickled.read_bytes()).predict(table["text"])
            table.assign(predicted=labels).to_csv(out, index=False)

        routes = {
            "termsieve, in memory": lambda: ours.predict(test.X),
            "pipeline, in memory": lambda: peer.predict(test.X),
            "termsieve, file to file": lambda: cli.main(
                ["predict", str(saved), str(posts), "--output", str(out)]
            ),
            "pipeline, file to file": peer_on_file,
        }
        rounds = [list(map(seconds, routes.values())) for _ in range(arguments.rounds)]
        for name, model, file in (("termsieve", ours, saved), ("pipeline", peer, pickled)):
            f1 = 100 * f1_score(test.y, model.predict(test.X), average="macro")
            size = file.stat().st_size / 1000
            print(f"{name}: {size:,.0f} kB, macro F1 {f1:.1f}%")
    print(f"The pipeline has {len(peer[0].vocabulary_):,} terms.")
    for name, times in zip(routes, zip(*rounds, strict=True), strict=True):
        print(f"{name}: {len(test.y) / median(times):,.0f} documents a second")


if __name__ == "__main__":
    main()
