"""What Çatak's corpora share: two classes, svmlight files, and a split by position."""

import zlib
from pathlib import Path
from typing import IO

import numpy as np
from scipy import sparse
from sklearn.datasets import load_svmlight_file

from termsieve.corpora.corpus import Corpus

LIBSVM = "https://www.csie.ntu.edu.tw/~cjlin/libsvmtools/datasets/binary/"


def read_svmlight(
    path: Path, n_features: int, member: IO[bytes] | None = None
) -> tuple[sparse.csr_array, np.ndarray]:
    """The matrix and labels of a file (or of an open member of it) with columns from 1."""
    try:
        matrix, labels = load_svmlight_file(member or path, n_features=n_features, zero_based=False)
        if not len(labels):
            raise ValueError("it has no rows")
    except (ValueError, EOFError, OSError, zlib.error) as error:
        raise ValueError(
            f"{path} is not the expected svmlight file ({error}). Delete it and fetch it again."
        ) from error
    return sparse.csr_array(matrix), labels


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
