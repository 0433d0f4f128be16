"""The matrix of a search, rearranged once so that every generation reads as little as it can."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

LARGEST_VALUE = 1e12


@dataclass(frozen=True)
class Design:
    """Distinct training rows, then the rows to predict, with columns of two kinds.

    A *private* column occurs in one training row and nowhere else. Its weight is always that row's
    dual coefficient times the value, so it needs no storage: it only adds to the row's own
    diagonal entry. A *shared* column occurs in a training row and in some other row. No other
    column can affect a prediction.

    Attributes
    ----------
    originals : for each distinct training row, the first of the given rows that equals it.
    copies : for each given training row, its distinct row.
    columns : the original number of each shared column, the most frequent first.
    frequencies : how many distinct training rows hold each of them.
    indptr, indices, values : the shared columns as CSR. `values` is None if no row holds two
        different values, as in binary data or unit-length binary rows.
    scales : the one value of each row where `values` is None; otherwise ones.
    private : the squares of the private values, under the original column numbers.
    """

    originals: np.ndarray
    copies: np.ndarray
    columns: np.ndarray
    frequencies: np.ndarray
    indptr: np.ndarray
    indices: np.ndarray
    values: np.ndarray | None
    scales: np.ndarray
    private: sparse.csr_array

    @property
    def lengths(self) -> np.ndarray:
        """The number of entries in each distinct training row."""
        return np.diff(self.indptr[: len(self.originals) + 1]) + np.diff(self.private.indptr)

    @classmethod
    def of(cls, train: sparse.csr_array, labels: np.ndarray, held_out: sparse.csr_array) -> Self:
        """Arrange training rows, their labels (as integers) and the rows to predict."""
        train, held_out = _canonical(train), _canonical(held_out)
        originals, copies = _distinct_rows(train, labels)
        train = train[originals]
        matrix = sparse.vstack([train, held_out], format="csr")
        in_training = np.bincount(train.indices, minlength=matrix.shape[1])
        anywhere = np.bincount(matrix.indices, minlength=matrix.shape[1])

        columns = np.flatnonzero((in_training > 0) & (anywhere > 1))
        columns = columns[np.argsort(-in_training[columns], kind="stable")]
        shared = matrix[:, columns].sorted_indices()

        private = train.copy()
        private.data = np.where(anywhere[private.indices] == 1, private.data**2, np.float32(0))
        private.eliminate_zeros()

        lengths = np.diff(shared.indptr)
        scales = np.ones(len(lengths), dtype=np.float32)
        scales[lengths > 0] = shared.data[shared.indptr[:-1][lengths > 0]]
        one_value_a_row = np.array_equal(np.repeat(scales, lengths), shared.data)
        return cls(
            originals=originals,
            copies=copies,
            columns=columns.astype(np.uint32),
            frequencies=in_training[columns],
            indptr=shared.indptr.astype(np.int64),
            indices=shared.indices.astype(np.uint32),
            values=None if one_value_a_row else shared.data,
            scales=scales if one_value_a_row else np.ones_like(scales),
            private=private,
        )


def _canonical(matrix: sparse.csr_array) -> sparse.csr_array:
    if matrix.nnz and np.abs(matrix.data).max() > LARGEST_VALUE:
        raise ValueError(
            "X holds values above 1e12, whose squares overflow in the compiled classifiers' "
            "single precision. Scale X first."
        )
    single = sparse.csr_array(matrix, dtype=np.float32, copy=True)
    single.sum_duplicates()
    single.eliminate_zeros()
    return single


def _distinct_rows(matrix: sparse.csr_array, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    numbers: dict[tuple[int, bytes, bytes], int] = {}
    copies = np.empty(len(labels), dtype=np.int32)
    for row, label in enumerate(labels.tolist()):
        span = slice(matrix.indptr[row], matrix.indptr[row + 1])
        key = (label, matrix.indices[span].tobytes(), matrix.data[span].tobytes())
        copies[row] = numbers.setdefault(key, len(numbers))
    return np.unique(copies, return_index=True)[1], copies
