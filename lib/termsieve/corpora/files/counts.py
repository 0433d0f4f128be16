"""Documents that come as counts of numbered features, not as text."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from termsieve.text import Numbering, frequent_enough, none_frequent_enough


class Counts(NamedTuple):
    """One document's features, and the name of every feature of its file."""

    values: dict[int, float]
    terms: Sequence[str]


def counts_matrix(documents: Sequence[Counts]) -> sparse.csr_array:
    """Documents × features."""
    ends = np.cumsum([0, *(len(document.values) for document in documents)], dtype=np.int32)
    columns = np.fromiter((key for one in documents for key in one.values), np.int32)
    values = np.fromiter((value for one in documents for value in one.values.values()), float)
    shape = (len(documents), len(documents[0].terms))
    matrix = sparse.csr_array((values, columns, ends), shape=shape)
    matrix.eliminate_zeros()
    return matrix.sorted_indices()


class FeatureTally:
    """Numbers the features that occur, as `Tally` numbers terms, so that gaps cost nothing."""

    def __init__(self, names: Sequence[str] | None) -> None:
        self.terms = Numbering()
        self._names = names
        self._document_frequency = np.zeros(0, np.int64)
        self._n_documents = 0

    def add(self, values: sparse.csr_array) -> sparse.csr_array:
        """The batch, with a column for every feature seen so far."""
        features, positions = np.unique(values.indices, return_inverse=True)
        columns = self.terms.numbers(features.tolist())[positions]
        frequency = np.bincount(columns, minlength=len(self.terms))
        frequency[: len(self._document_frequency)] += self._document_frequency
        self._document_frequency = frequency
        self._n_documents += values.shape[0]
        parts = (values.data, columns, values.indptr.astype(np.int32))
        return sparse.csr_array(parts, shape=(values.shape[0], len(self.terms)))

    def finish(self, min_df: float = 1, max_df: float = 1.0) -> tuple[np.ndarray, np.ndarray]:
        """The features within the bounds, in the file's order, and where `add` put each."""
        kept = frequent_enough(self._document_frequency, self._n_documents, min_df, max_df)
        if not kept.any():
            raise none_frequent_enough(self._n_documents, min_df, max_df)
        features = np.sort(np.array(list(self.terms), np.int64)[kept]).tolist()
        name = str if self._names is None else self._names.__getitem__
        return np.array([name(one) for one in features], dtype=object), self.terms.numbers(features)
