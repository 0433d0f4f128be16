"""The forms that every method reads: counts, their TF-IDF, and the members of each category."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.validation import check_array, check_non_negative

# Past this many categories, labels that hardly ever repeat are taken for a mistake.
MOST_TINY_CATEGORIES = 1000


def as_counts(counts: Any) -> sparse.csr_array:
    """Documents × terms as floats, with one stored entry for each term that is present."""
    refuse_texts(counts)
    checked = check_array(
        counts, accept_sparse="csr", dtype="numeric", ensure_min_samples=0, input_name="counts"
    )
    matrix = sparse.csr_array(checked)
    if not (matrix.has_canonical_format and matrix.data.all()):
        matrix = matrix.astype(np.float64, copy=True)  # the caller's matrix stays as it is
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
    if matrix.nnz:
        check_non_negative(matrix, "a term selector, which reads its input as counts")
    return with_values(matrix, matrix.data.astype(np.float64, copy=False))


def refuse_texts(counts: Any) -> None:
    """Name the missing step when raw texts stand where counts belong."""
    is_column = isinstance(counts, list | tuple) or getattr(counts, "ndim", None) == 1
    if is_column and isinstance(next(iter(counts), None), str):
        raise ValueError("These are texts, not counts. Put them through TermCounter first.")


def is_weighted(matrix: Any) -> bool:
    """Whether some value is not a whole number, so that these are weights and not counts."""
    values = matrix.data if sparse.issparse(matrix) else np.asarray(matrix)
    return values.dtype.kind == "f" and bool((values != np.rint(values)).any())


def with_values(matrix: sparse.csr_array, values: np.ndarray) -> sparse.csr_array:
    """A matrix with the same entries in place, but other values."""
    return sparse.csr_array((values, matrix.indices, matrix.indptr), shape=matrix.shape)


def document_frequency(counts: sparse.csr_array) -> np.ndarray:
    """How many documents hold each term, for a matrix from `as_counts`."""
    return np.bincount(counts.indices, minlength=counts.shape[1])


def idf(frequency: np.ndarray, n_documents: int) -> np.ndarray:
    """Inverse document frequency, smoothed as if one more document held every term."""
    return np.log((1 + n_documents) / (1 + frequency)) + 1


def tfidf(counts: sparse.csr_array, term_idf: np.ndarray | None = None) -> sparse.csr_array:
    """(1 + log count) · idf in rows of unit length, for a matrix from `as_counts`.

    The idf is that of these rows, unless that of others is given, such as the training rows'.
    On counts this is `TfidfTransformer(sublinear_tf=True)`. A value under 1 takes no logarithm.
    """
    if not counts.nnz:
        return counts
    if term_idf is None:
        term_idf = idf(document_frequency(counts), counts.shape[0])
    values = np.log(counts.data)
    values += 1
    np.copyto(values, counts.data, where=counts.data < 1)
    values *= term_idf.take(counts.indices)
    return normalize(with_values(counts, values), copy=False)


def as_membership(y: Any, n_documents: int) -> tuple[sparse.csr_array, np.ndarray]:
    """Documents × categories, 1 where the document is in the category; and the categories.

    The categories of a label matrix are its column numbers, or a DataFrame's column names.
    """
    if y is None:
        raise ValueError("A term selector requires y to be passed, but the target y is None.")
    # NumPy would turn a NaN among strings into the label "nan".
    labels = y if sparse.issparse(y) else np.asarray(y, None if hasattr(y, "shape") else object)
    if labels.ndim not in (1, 2):
        raise ValueError(f"y must be a vector of labels or a 0/1 matrix, not {labels.ndim}-D.")
    if labels.shape[0] != n_documents:
        raise ValueError(
            f"The lengths differ: counts has {n_documents:,} documents and y has "
            f"{labels.shape[0]:,} labels (inconsistent numbers of samples)."
        )
    if labels.ndim == 2 and labels.shape[1] > 1:
        return _of_matrix(labels), np.asarray(getattr(y, "columns", range(labels.shape[1])))
    return _of_vector((labels if isinstance(labels, np.ndarray) else labels.toarray()).ravel())


def require_contrast(sizes: np.ndarray, n_documents: int) -> None:
    """Refuse labels that set no document apart from another, or nearly every one from all."""
    if n_documents == 0:
        raise ValueError("There are no documents (0 samples) to score the terms on.")
    if not ((sizes > 0) & (sizes < n_documents)).any():
        raise ValueError(
            "Every document has the same label, so there is only one category (one class). "
            "Scoring terms needs at least two."
        )
    n_categories = np.count_nonzero(sizes)
    if n_categories > MOST_TINY_CATEGORIES and sizes.sum() < 2 * n_categories:
        raise ValueError(
            f"The labels take {n_categories:,} distinct values in {n_documents:,} documents, so "
            "they look like measurements or identifiers, not categories. Check that they are the "
            "right column, or group the values into a few categories."
        )


def _of_matrix(labels: Any) -> sparse.csr_array:
    if not sparse.issparse(labels):
        labels = pd.DataFrame(labels)
        labels = np.where(labels.isin([0]), 0.0, np.where(labels.isin([1]), 1.0, np.nan))
    membership = sparse.csr_array(labels, dtype=np.float64, copy=True)
    membership.sum_duplicates()
    membership.eliminate_zeros()
    if (membership.data != 1).any():
        raise ValueError(
            "A label matrix may hold only 0 and 1. Turn lists of labels into one with "
            "scikit-learn's MultiLabelBinarizer."
        )
    return membership


def _of_vector(labels: np.ndarray) -> tuple[sparse.csr_array, np.ndarray]:
    try:
        codes, classes = pd.factorize(labels, sort=True)
        if any(isinstance(label, tuple | frozenset) for label in classes):
            raise TypeError("some are collections")
    except TypeError as error:
        raise ValueError(
            f"Each label must be one name or number ({error}). Turn lists of labels into a 0/1 "
            "matrix with scikit-learn's MultiLabelBinarizer."
        ) from error
    if (codes < 0).any():
        raise ValueError(f"Document {np.argmin(codes)} has no label: y holds NaN or None.")
    classes = pd.Index(classes).infer_objects().to_numpy()
    if classes.dtype.kind == "f" and not all(value.is_integer() for value in classes):
        raise ValueError("Unknown label type: y holds continuous values, not categories.")
    entries = (np.ones(len(codes)), codes.astype(np.int32), np.arange(len(codes) + 1, dtype="i4"))
    return sparse.csr_array(entries, shape=(len(codes), len(classes))), classes
