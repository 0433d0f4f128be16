"""What Çatak's corpora share: two classes, svmlight files, and a split by position."""

from pathlib import Path
from typing import IO

import numpy as np
from scipy import sparse

from termsieve.corpora.corpus import Corpus
from termsieve.corpora.download import Download

LIBSVM = "https://www.csie.ntu.edu.tw/~cjlin/libsvmtools/datasets/binary/"


def libsvm_file(filename: str) -> Download:
    """A file of the LIBSVM collection."""
    return Download(filename, LIBSVM + filename)


def read_svmlight(file: Path | IO[bytes], n_features: int) -> tuple[sparse.csr_array, np.ndarray]:
    """The matrix and labels of a file whose columns count from 1."""
    from sklearn.datasets import load_svmlight_file  # slow to import

    matrix, labels = load_svmlight_file(file, n_features=n_features, zero_based=False)
    if not len(labels):
        raise ValueError("it has no rows")
    return sparse.csr_array(matrix), labels


def fixed_shuffle(n_rows: int) -> np.ndarray:
    """A random order, the same in every NumPy release: the legacy generator is frozen."""
    return np.random.RandomState(0).permutation(n_rows)


def two_class_corpus(
    name: str,
    matrix: sparse.csr_array,
    labels: np.ndarray,
    source: str,
    train_rows: int | None = None,
    terms: np.ndarray | None = None,
) -> Corpus:
    """Labels become −1 and +1. The first `train_rows` rows train: by default, 90% of them."""
    rows = matrix.shape[0]
    if len(np.unique(labels > 0)) != 2:
        raise ValueError(f"The file of {name} does not hold two classes. Fetch it again.")
    train_rows = rows * 9 // 10 if train_rows is None else train_rows
    if not isinstance(train_rows, int | np.integer) or not 0 < train_rows < rows:
        raise ValueError(
            f"train_rows must be a whole number from 1 to {rows - 1:,} for {name}, "
            f"not {train_rows!r}."
        )
    # liblinear takes 32-bit indices only.
    matrix.indices, matrix.indptr = sparse.safely_cast_index_arrays(matrix, np.int32)
    return Corpus(
        name=name,
        counts=matrix,
        labels=np.where(labels > 0, 1, -1),
        categories=np.array([-1, 1]),
        terms=terms,
        split=np.where(np.arange(rows) < train_rows, "train", "test"),
        source=source,
    )
