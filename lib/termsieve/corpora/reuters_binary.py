"""A two-class task from the bundled Reuters corpus, so that the search can run offline."""

import numpy as np
from scipy import sparse

from termsieve.corpora import reuters
from termsieve.corpora.corpus import Corpus
from termsieve.corpora.two_class import fixed_shuffle, two_class_corpus

POSITIVE = "acq"


def load(train_rows: int | None = None) -> Corpus:
    """Mergers and acquisitions against the other nine categories, by the presence of each stem.

    It is shaped like Farm-Ads (binary, shuffled, 90% to train), and is not in Çatak's paper.
    """
    corpus = reuters.load()
    corpus = corpus.rows(fixed_shuffle(len(corpus.split)))
    presence = sparse.csr_array(corpus.counts > 0, dtype=np.float64)
    labels = corpus.membership[:, corpus.categories.tolist().index(POSITIVE)]
    source = f"Category {POSITIVE} against the rest, from {corpus.source}"
    return two_class_corpus("reuters-binary", presence, labels, source, train_rows, corpus.terms)
