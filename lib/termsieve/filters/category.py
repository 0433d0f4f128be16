"""One category's view of the sums, in the symbols of the notebooks."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from scipy import sparse

from termsieve.filters.statistics import CategoryStatistics


class Category:
    """What a score may read about one category. Each array has a value for each term.

    Attributes
    ----------
    n, n_c : float
        The documents in all, and in the category.
    n_terms, n_categories : int
        The number of terms, and of categories that have a document.
    A, B : numpy.ndarray
        The documents with the term: in the category, and outside it.
    C, D : numpy.ndarray
        The documents without the term: in the category, and outside it.
    df : numpy.ndarray
        The documents that hold the term, A + B.
    tf_c, tf : numpy.ndarray
        The occurrences of the term in the category, and anywhere.
    m_c, m : numpy.ndarray
        The mean TF-IDF vector of the category, and of all documents.
    spread : float
        The sum of the squared distances from the category's documents to `m_c`.

    Examples
    --------
    A score is called once for each category, and need not make one itself.

    >>> from termsieve import score_terms
    >>> def rate_gap(c):
    ...     return abs(c.A / c.n_c - c.B / (c.n - c.n_c))
    >>> counts = [[2, 1, 0], [1, 1, 0], [0, 1, 1], [0, 3, 0]]
    >>> score_terms(counts, ["garden", "garden", "kitchen", "kitchen"], rate_gap)
    array([1. , 0. , 0.5])
    """

    def __init__(self, statistics: CategoryStatistics, row: int) -> None:
        self._statistics, self._row = statistics, row
        self.n = float(statistics.n_documents)
        self.n_c = float(statistics.sizes[row])
        self.n_terms = len(statistics.total_presence)
        self.n_categories = int(np.count_nonzero(statistics.sizes))
        self.df = _read_only(statistics.total_presence)
        self.tf = _read_only(statistics.total_counts)

    @cached_property
    def A(self) -> np.ndarray:
        return self._of(self._statistics.presence)

    @cached_property
    def B(self) -> np.ndarray:
        return self.df - self.A

    @cached_property
    def C(self) -> np.ndarray:
        return self.n_c - self.A

    @cached_property
    def D(self) -> np.ndarray:
        return (self.n - self.n_c) - self.B

    @cached_property
    def tf_c(self) -> np.ndarray:
        return self._of(self._statistics.counts)

    @cached_property
    def m_c(self) -> np.ndarray:
        return self._of(self._statistics.weights) / self.n_c

    @cached_property
    def m(self) -> np.ndarray:
        return self._statistics.total_weights / self.n

    @cached_property
    def spread(self) -> float:
        squared_lengths = self._statistics.squared_lengths[self._row]
        return max(float(squared_lengths - self.n_c * np.square(self.m_c).sum()), 0.0)

    def _of(self, sums: sparse.csr_array) -> np.ndarray:
        entries = slice(*sums.indptr[self._row : self._row + 2])
        row = np.zeros(self.n_terms)
        row.put(sums.indices[entries], sums.data[entries])
        return row


def categories(statistics: CategoryStatistics) -> Iterator[tuple[int, Category]]:
    """Each category that has a document, with its row. Only one is dense at a time."""
    for row in np.flatnonzero(statistics.sizes).tolist():
        yield row, Category(statistics, row)


def _read_only(shared: np.ndarray) -> np.ndarray:
    """All categories share the totals, so a user's score must not change them."""
    view = shared.view()
    view.flags.writeable = False
    return view
