"""RCV1 with two classes: corporate and economic news against government and markets."""

from functools import partial

import numpy as np
from scipy import sparse

from termsieve.corpora.corpus import Corpus
from termsieve.corpora.download import Download
from termsieve.corpora.two_class import libsvm_file, read_svmlight, two_class_corpus

FEATURES = 47_236
SOURCE = "RCV1-v2 (Lewis, Yang, Rose and Li 2004), labelled by Reuters' editors"
PARTS = (libsvm_file("rcv1_train.binary.bz2"), libsvm_file("rcv1_test.binary.bz2"))
SAMPLE = Download("rcv1-sample.binary.bz2")

_read = partial(read_svmlight, n_features=FEATURES)


def is_at_hand() -> bool:
    """Whether both of the original's files are on disk."""
    return all(part.is_at_hand() for part in PARTS)


def load(train_rows: int | None = None) -> Corpus:
    """LIBSVM's `rcv1.binary`: its training file, then its test file.

    Çatak's Table 1 has `train_rows=20242`, which is the split between the two files.
    """
    matrices, labels = zip(*(part.read(_read) for part in PARTS), strict=True)
    matrix = sparse.vstack(matrices, format="csr")
    source = f"{SOURCE}; rcv1.binary of the LIBSVM collection"
    return two_class_corpus("rcv1", matrix, np.concatenate(labels), source, train_rows)


def load_sample(train_rows: int | None = None) -> Corpus:
    """A stand-in with the original's columns but other rows. No address serves its file."""
    matrix, labels = SAMPLE.read(_read)
    source = f"A stand-in for rcv1.binary, drawn from the five public topic subsets of {SOURCE}"
    return two_class_corpus("rcv1-sample", matrix, labels, source, train_rows)
