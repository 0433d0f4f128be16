"""One division of a corpus, with everything learnt from its training rows alone."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import clone

from termsieve.comparison.folds import train_and_test_rows
from termsieve.comparison.identity import key_of
from termsieve.comparison.protocols import Protocol, weigh
from termsieve.corpora import Corpus
from termsieve.filters import CategoryStatistics, as_counts, gather, is_weighted
from termsieve.text import TermCounter, frequent_enough, none_frequent_enough


@dataclass(frozen=True)
class Training:
    """All that a method may see."""

    counts: sparse.csr_array
    y: np.ndarray  # a label for each row, or a 0/1 matrix
    protocol: Protocol

    def weights(self) -> sparse.csr_array:
        """TF-IDF of all terms."""
        if is_weighted(self.counts):
            return self.counts
        return weigh(self.protocol.tfidf, self.counts)[0]

    def statistics(self) -> CategoryStatistics:
        """The sums that the scores read, with the protocol's TF-IDF as weights."""
        sums = gather(self.counts, self.y)
        if self.protocol.tfidf is None:
            return sums
        other = gather(self.weights(), self.y)
        return replace(
            sums,
            weights=other.weights,
            total_weights=other.total_weights,
            squared_lengths=other.squared_lengths,
        )

    def with_copies(self) -> "Training":
        """One row for each category of each document, for a method that takes one label."""
        if self.y.ndim == 1:
            return self
        documents, categories = np.nonzero(self.y)
        return replace(self, counts=self.counts[documents], y=categories)


class Counted:
    """A corpus as counts of every term, made when first needed.

    A document's counts depend on no other document, so texts are read once for all folds.
    """

    def __init__(self, corpus: Corpus, counter: TermCounter) -> None:
        self.given, self.counter = corpus, counter

    @cached_property
    def corpus(self) -> Corpus:
        if self.given.counts is not None:
            return replace(self.given, counts=as_counts(self.given.counts))
        counter = clone(self.counter).set_params(min_df=1, max_df=1.0)
        counts = as_counts(counter.fit_transform(self.given.X))
        return replace(self.given, counts=counts, terms=counter.get_feature_names_out(), texts=None)


@dataclass(frozen=True, eq=False)
class Split:
    """Training and test rows. Columns are numbered as in the whole corpus, unless said."""

    counted: Counted
    train_rows: np.ndarray
    test_rows: np.ndarray
    protocol: Protocol
    key: str

    @property
    def labels(self) -> np.ndarray:
        """The categories as a classifier gets them: in a dtype that scikit-learn knows."""
        return np.asarray(self.counted.given.categories.tolist())

    @cached_property
    def vocabulary(self) -> np.ndarray:
        """The columns that are frequent enough in the training rows."""
        counts, counter = self.counted.corpus.counts[self.train_rows], self.counted.counter
        frequency = np.bincount(counts.indices, minlength=counts.shape[1])
        bounds = (len(self.train_rows), counter.min_df, counter.max_df)
        if not (kept := frequent_enough(frequency, *bounds)).any():
            raise none_frequent_enough(*bounds)
        return np.flatnonzero(kept)

    @cached_property
    def training(self) -> Training:
        """The training rows, in the columns of `vocabulary`."""
        corpus = self.counted.corpus
        members, rows = corpus.membership[self.train_rows], self.train_rows
        y = members.astype(np.int8)
        if self.protocol.copies or corpus.y.ndim == 1:
            documents, categories = np.nonzero(members)
            rows, y = rows[documents], self.labels[categories]
        return Training(corpus.counts[rows][:, self.vocabulary], y, self.protocol)

    def features(self, columns: np.ndarray, as_counted: bool) -> dict[str, Any]:
        """The training and test rows in these columns, and whether they still need weighting."""
        weights = "none" if as_counted or self._is_weighted else self.protocol.weights
        places = np.searchsorted(self.vocabulary, columns)
        train, test = self._all_weights if weights == "all" else self._all_counts
        return {"train": train[:, places], "test": test[:, places], "raw": weights == "selected"}

    @cached_property
    def _is_weighted(self) -> bool:
        return is_weighted(self.training.counts)

    @cached_property
    def _all_counts(self) -> list[sparse.csc_array]:
        test = self.counted.corpus.counts[self.test_rows][:, self.vocabulary]
        return [self.training.counts.tocsc(), test.tocsc()]

    @cached_property
    def _all_weights(self) -> list[sparse.csc_array]:
        parts = (part.tocsr() for part in self._all_counts)
        return [part.tocsc() for part in weigh(self.protocol.tfidf, *parts)]


def splits_of(
    corpus: Corpus, counter: TermCounter, protocol: Protocol, folds: Any, seed: int
) -> list[Split]:
    """The splits of a corpus. No text is counted until a case is missing from the cache."""
    counted = Counted(corpus, counter)
    counting = counter if corpus.counts is None else (counter.min_df, counter.max_df)
    preparing = (protocol.copies, protocol.weights, protocol.tfidf)
    whole = key_of(corpus.fingerprint, corpus.categories.tolist(), counting, preparing, *_PREPARERS)
    return [
        Split(counted, train, test, protocol, key_of(whole, train, test))
        for train, test in train_and_test_rows(corpus, folds, seed)
    ]


_PREPARERS = (Counted, Split)
