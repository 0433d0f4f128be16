"""20 Newsgroups: with its 20 groups, and as science, computing and sales against the rest."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize

from termsieve.corpora.corpus import Corpus
from termsieve.corpora.download import Download, read_tar
from termsieve.corpora.labelled_texts import as_terms, as_words
from termsieve.corpora.two_class import fixed_shuffle, libsvm_file, read_svmlight, two_class_corpus
from termsieve.text import StopWords

POSTS = Download(
    "20news-bydate.tar.gz", "http://qwone.com/~jason/20Newsgroups/20news-bydate.tar.gz"
)
BINARY = libsvm_file("news20.binary.bz2")
SOURCE = "20 Newsgroups, collected by Ken Lang"
FEATURES = 1_355_191
POSITIVE_GROUPS = ("sci.", "comp.", "misc.forsale")
_SPLITS = {"20news-bydate-train": "train", "20news-bydate-test": "test"}


def load(
    *, stop_words: StopWords = "english", stemmer: str | None = "porter", as_text: bool = False
) -> Corpus:
    """The whole posts, headers included, each labelled with its group. The later ones test."""
    posts = POSTS.read(_read_posts).sort_values("split", ascending=False, kind="stable")
    groups = posts["group"].to_numpy(dtype=str)
    corpus = Corpus(
        name="20newsgroups",
        counts=None,
        labels=groups,
        categories=np.unique(groups),
        terms=None,
        split=posts["split"].to_numpy(dtype=str),
        source=f"{SOURCE}, in Jason Rennie's version, split by date",
        texts=posts["text"].to_numpy(dtype=object),
    )
    return corpus if as_text else as_terms(as_words(corpus), stop_words, stemmer)


def load_binary(train_rows: int | None = None) -> Corpus:
    """LIBSVM's `news20.binary`, shuffled. Çatak's Table 1 has `train_rows=18000`."""
    matrix, labels = BINARY.read(partial(read_svmlight, n_features=FEATURES))
    order = _evenly_mixed(labels)
    source = f"{SOURCE}; news20.binary of the LIBSVM collection, shuffled"
    return two_class_corpus("news20-binary", matrix[order], labels[order], source, train_rows)


def load_rebuilt(train_rows: int | None = None) -> Corpus:
    """A stand-in made from the posts: presence of words and word pairs, unit rows, shuffled.

    As in the original, the columns are those of all posts, so some occur in test rows alone.
    """
    posts = POSTS.read(_read_posts)
    posts = posts.iloc[fixed_shuffle(len(posts))]
    vectorizer = CountVectorizer(ngram_range=(1, 2), binary=True, dtype=float)
    matrix = sparse.csr_array(normalize(vectorizer.fit_transform(posts["text"])))
    labels = posts["group"].str.startswith(POSITIVE_GROUPS).to_numpy()
    source = f"A stand-in for news20.binary, rebuilt from {SOURCE}, in Jason Rennie's version"
    terms = vectorizer.get_feature_names_out()
    return two_class_corpus(
        "news20-rebuilt", matrix.sorted_indices(), labels, source, train_rows, terms
    )


def _read_posts(path: Path) -> pd.DataFrame:
    """The `text`, `group` and `split` of each post, in the order of their paths."""
    rows = []
    for parts, content in sorted((name.parts, post) for name, post in read_tar(path).items()):
        match parts:
            case (*_, part, group, name) if part in _SPLITS and name.isdigit():
                rows.append((content.decode("latin-1"), group, _SPLITS[part]))
    if not rows:
        raise ValueError("it holds no posts")
    return pd.DataFrame(rows, columns=["text", "group", "split"])


def _evenly_mixed(labels: np.ndarray) -> np.ndarray:
    """A random order in which each class is spread evenly, so any split holds its share of both."""
    order = fixed_shuffle(len(labels))
    by_class = pd.Series(order).groupby(labels[order])
    way_through_class = (by_class.cumcount() + 0.5) / by_class.transform("size")
    return order[np.argsort(way_through_class.to_numpy(), stable=True)]
