"""The per-category sums from which every filter score follows.

TF-IDF needs the idf of the whole corpus, so there are two passes: `survey`, then `gather`.
The results of either pass add up over chunks of documents, in any order.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields
from functools import reduce
from operator import add
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from termsieve.filters.inputs import (
    as_counts,
    as_membership,
    is_weighted,
    require_contrast,
    with_values,
)

Chunk = tuple[Any, Any]
ChunkSource = Iterable[Chunk] | Callable[[], Iterable[Chunk]]


@dataclass(frozen=True)
class Survey:
    """What the first pass learns."""

    n_documents: int
    document_frequency: np.ndarray
    is_weighted: bool  # some value is not a whole number
    classes: np.ndarray

    def __add__(self, other: "Survey") -> "Survey":
        _require_same_width(len(self.document_frequency), len(other.document_frequency))
        return Survey(
            self.n_documents + other.n_documents,
            self.document_frequency + other.document_frequency,
            self.is_weighted or other.is_weighted,
            pd.Index(self.classes).union(pd.Index(other.classes)).to_numpy(),
        )

    def weigh(self, counts: sparse.csr_array) -> sparse.csr_array:
        """(1 + log tf) · idf in rows of unit length; weighted input is left as it is."""
        if self.is_weighted:
            return counts
        idf = np.log((1 + self.n_documents) / (1 + self.document_frequency)) + 1
        values = np.log(counts.data)
        values += 1
        values *= idf.take(counts.indices)
        values /= np.repeat(np.sqrt(_squared_lengths(counts, values)), np.diff(counts.indptr))
        return with_values(counts, values)


@dataclass(frozen=True)
class CategoryStatistics:
    """Sums over the documents of each category, and over all documents.

    A document counts once in each of its categories, and once in the totals.
    """

    classes: np.ndarray
    n_documents: int
    sizes: np.ndarray  # n_c
    presence: sparse.csr_array  # categories × terms: documents that hold the term
    counts: sparse.csr_array  # categories × terms: occurrences
    weights: sparse.csr_array  # categories × terms: TF-IDF weights
    squared_lengths: np.ndarray  # of the TF-IDF vectors of each category
    total_presence: np.ndarray
    total_counts: np.ndarray
    total_weights: np.ndarray

    def __add__(self, other: "CategoryStatistics") -> "CategoryStatistics":
        _require_same_width(len(self.total_presence), len(other.total_presence))
        if not np.array_equal(self.classes, other.classes):
            raise ValueError("Sums over different categories do not add; gather with one survey.")
        summed = [getattr(self, sum_.name) + getattr(other, sum_.name) for sum_ in fields(self)[1:]]
        return CategoryStatistics(self.classes, *summed)


def survey(counts: Any, y: Any) -> Survey:
    """The first pass over one chunk."""
    matrix = as_counts(counts)
    return _survey(matrix, as_membership(y, matrix.shape[0])[1])


def gather(counts: Any, y: Any, surveyed: Survey | None = None) -> CategoryStatistics:
    """The sums of one chunk, given the survey of all chunks; or, without one, of a whole corpus."""
    matrix = as_counts(counts)
    membership, classes = as_membership(y, matrix.shape[0])
    if surveyed is None:
        require_contrast(membership.sum(axis=0), matrix.shape[0])
        surveyed = _survey(matrix, classes)
    else:
        _require_same_width(len(surveyed.document_frequency), matrix.shape[1])
        rows = pd.Index(surveyed.classes).get_indexer(pd.Index(classes))
        if (rows < 0).any():
            raise ValueError(f"The label {classes[rows < 0][0]!r} was not there in the first pass.")
        entries = (membership.data, rows.astype(np.int32)[membership.indices], membership.indptr)
        membership = sparse.csr_array(entries, shape=(matrix.shape[0], len(surveyed.classes)))

    members = membership.T.tocsr()
    layers = (with_values(matrix, np.ones(matrix.nnz)), matrix, surveyed.weigh(matrix))
    presence, occurrences, weights = (members @ layer for layer in layers)
    total_presence, total_counts, total_weights = (layer.sum(axis=0) for layer in layers)
    return CategoryStatistics(
        surveyed.classes,
        matrix.shape[0],
        members.sum(axis=1),
        presence,
        occurrences,
        weights,
        members @ _squared_lengths(matrix, layers[-1].data),
        total_presence,
        total_counts,
        total_weights,
    )


def gather_chunks(source: ChunkSource) -> CategoryStatistics:
    """Both passes over chunks of (counts, y), holding one chunk at a time."""
    read = source if callable(source) else lambda: source
    surveys = (survey(counts, y) for counts, y in read())
    first = next(surveys, None)
    if first is None:
        raise ValueError("The source gave no chunks.")
    surveyed = reduce(add, surveys, first)
    sums = (gather(counts, y, surveyed) for counts, y in read())
    start = next(sums, None)
    statistics = None if start is None else reduce(add, sums, start)
    if statistics is None or not (
        statistics.n_documents == surveyed.n_documents
        and np.array_equal(statistics.total_presence, surveyed.document_frequency)
    ):
        raise ValueError(
            "The source must give the same documents when it is read twice. A generator can be "
            "read only once: pass the function that makes it, or a list."
        )
    require_contrast(statistics.sizes, statistics.n_documents)
    return statistics


def _survey(counts: sparse.csr_array, classes: np.ndarray) -> Survey:
    frequency = np.bincount(counts.indices, minlength=counts.shape[1])
    return Survey(counts.shape[0], frequency, is_weighted(counts), classes)


def _squared_lengths(matrix: sparse.csr_array, values: np.ndarray) -> np.ndarray:
    return with_values(matrix, values * values).sum(axis=1)


def _require_same_width(first: int, second: int) -> None:
    if first != second:
        raise ValueError(
            f"Every chunk needs the same terms, but they have {first:,} and {second:,}."
        )
