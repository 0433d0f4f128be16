"""The one shape in which every corpus reaches the methods."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse


class CorpusUnavailableError(FileNotFoundError):
    """A corpus is neither on disk nor downloadable. The message says where to get and put it."""


@dataclass(frozen=True, eq=False, repr=False)
class Corpus:
    """Documents as a sparse matrix, with their labels and their train/test split.

    Attributes
    ----------
    name : the name that `load_corpus` takes.
    counts : documents × terms, CSR.
    labels : one label a document, or a documents × categories 0/1 matrix.
    categories : the distinct labels in order, or the names of the label matrix's columns.
    terms : the name of each column, or None where the source gives none.
    split : "train" or "test" for each document.
    source : where the data comes from, and who labelled it.
    """

    name: str
    counts: sparse.csr_array
    labels: np.ndarray
    categories: np.ndarray
    terms: np.ndarray | None
    split: np.ndarray
    source: str

    def __repr__(self) -> str:
        documents, terms = self.counts.shape
        return (
            f"Corpus({self.name!r}: {documents:,} documents, {terms:,} terms, "
            f"{len(self.categories)} categories)"
        )

    def rows(self, index: np.ndarray) -> Self:
        """The documents at `index`, a mask or positions."""
        return replace(
            self, counts=self.counts[index], labels=self.labels[index], split=self.split[index]
        )

    @property
    def train(self) -> Self:
        """The training documents."""
        return self.rows(self.split == "train")

    @property
    def test(self) -> Self:
        """The test documents."""
        return self.rows(self.split == "test")

    @property
    def membership(self) -> np.ndarray:
        """Documents × categories, True where the document is in the category."""
        if self.labels.ndim == 2:
            return self.labels.astype(bool)
        return self.labels[:, None] == self.categories

    def with_copies(self) -> Self:
        """One row for each category of each document, so that every row has one label."""
        documents, categories = np.nonzero(self.membership)
        return replace(self.rows(documents), labels=self.categories[categories])

    @cached_property
    def fingerprint(self) -> str:
        """A SHA-256 of the matrix, the labels and the split, the same on every machine."""
        counts = self.counts.sorted_indices()
        digest = hashlib.sha256()
        for whole in (counts.shape, counts.indptr, counts.indices, self.membership):
            digest.update(np.asarray(whole, dtype="<i8").tobytes())
        # Single precision hides the last-bit differences between maths libraries.
        digest.update(counts.data.astype("<f4").tobytes())
        digest.update((self.split == "train").tobytes())
        return digest.hexdigest()
