"""Multinomial naive Bayes that grows by a term at a time, and can try a term out first."""

import numpy as np

# As in add-one smoothing, a category's F1 starts with one miss and one false alarm.
PRIOR_ERRORS = 2


class GrowingBayes:
    """`MultinomialNB` on the terms so far; one for each category, if documents have several.

    A document's own counts are taken out of its categories before it is scored. Otherwise a term
    that only one document holds would seem to classify it.
    """

    def __init__(self, members: np.ndarray) -> None:
        self._members = members
        self._has_one_label = bool((members.sum(axis=1) == 1).all())
        self._documents, self._categories = np.nonzero(members)
        self._sizes = members.sum(axis=0)
        others = len(members) if self._has_one_label else len(members) - self._sizes
        # Categories × documents: the log prior and Σ count · log(the category's count of the term).
        self._evidence = np.outer(np.log(self._sizes / others), np.ones(len(members)))
        self._lengths = np.zeros(len(members))
        self._totals = np.zeros((2, members.shape[1]))  # inside each category, and outside it

    def add(self, rows: np.ndarray, counts: np.ndarray) -> None:
        """Take in a term, given the documents that hold it and its counts in them."""
        evidence, self._lengths, self._totals = self._grown(rows, counts)
        self._evidence[:, rows] += evidence

    def f1_with(self, rows: np.ndarray, counts: np.ndarray) -> float:
        """Macro F1 with one more term, made smooth: a document counts by its probability."""
        evidence, lengths, (inside, outside) = self._grown(rows, counts)
        logs = np.outer(-np.log(inside if self._has_one_label else inside / outside), lengths)
        logs += self._evidence
        logs[:, rows] += evidence
        own, own_lengths = (self._categories, self._documents), lengths[self._documents]
        logs[own] -= own_lengths * np.log1p(-own_lengths / inside[self._categories])

        chances = self._as_probabilities(logs)
        hits = np.bincount(self._categories, chances[own])
        return float(np.mean(2 * hits / (chances.sum(axis=1) + self._sizes + PRIOR_ERRORS)))

    def _grown(self, rows: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, ...]:
        """The term's evidence in its documents, and the lengths and totals that it leads to."""
        own_counts = self._members[rows].T * counts
        inside = own_counts.sum(axis=1) + 1
        outside = counts.sum() - own_counts.sum(axis=1) + 1
        logs = np.log(inside[:, None] - own_counts)
        if not self._has_one_label:
            logs -= np.log(outside)[:, None]
        lengths = self._lengths + np.bincount(rows, counts, len(self._lengths))
        return counts * logs, lengths, self._totals + np.array([inside, outside])

    def _as_probabilities(self, logs: np.ndarray) -> np.ndarray:
        """Softmax or the logistic function, in place: most of the search's time is spent here."""
        if self._has_one_label:
            logs -= logs.max(axis=0)
            np.exp(logs, out=logs)
            logs /= logs.sum(axis=0)
            return logs
        with np.errstate(over="ignore"):
            np.exp(np.negative(logs, out=logs), out=logs)
        logs += 1
        return np.reciprocal(logs, out=logs)
