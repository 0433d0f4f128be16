"""The model proper: TF-IDF of the columns that it is given, and a linear SVM for each category."""

from typing import Any, Literal, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC
from sklearn.utils import Tags

from termsieve._estimators import fit_seeded
from termsieve.filters import as_counts, as_membership, is_weighted, with_values

# How many categories a document gets.
LabelCount = Literal["one", "at least one", "any"]

# A category's documents count (others / members) ** BALANCE times as much as the others. At 0 a
# rare category is seldom named; at 1, full balance, most of the documents given to it are wrong.
BALANCE = 0.25
# Weights are rounded as they are learnt, so that the saved file is both short and exact.
DECIMALS = 5
# For a category that all documents are in, or none. An SVM aims for margins of 1 and −1.
SURE_MARGIN = 2.0
ENTRIES_IN_ONE_FIT = 100_000
TOLERANCE = 0.01  # of a margin


class LinearModel(ClassifierMixin, BaseEstimator):
    """Labels documents by their margins: one weighted sum of the terms for each category."""

    classes_: np.ndarray
    idf_: np.ndarray
    coef_: np.ndarray
    intercept_: np.ndarray

    def __init__(self, label_count: LabelCount = "one") -> None:
        self.label_count = label_count

    def fit(self, X: Any, y: Any) -> Self:
        """Train on counts, with a label for each document or a 0/1 matrix."""
        counts = as_counts(X)
        membership, self.classes_ = as_membership(y, counts.shape[0])
        members = membership.astype(bool).toarray()
        if is_weighted(counts):
            self.idf_ = np.ones(counts.shape[1])
        else:
            self.idf_ = TfidfTransformer().fit(counts).idf_.round(DECIMALS)
        vectors = self.vectors(counts)
        if self.label_count == "one" and members.shape[1] == 2:
            [second] = _svms(vectors, members[:, 1:])
            weights = np.array([-second, second])
        else:
            weights = _svms(vectors, members)
        weights = weights.round(DECIMALS)
        self.coef_, self.intercept_ = weights[:, :-1], weights[:, -1]
        return self

    def vectors(self, X: Any) -> sparse.csr_array:
        """Rows of (1 + ln count) × idf, of unit length. A value under 1 takes no logarithm."""
        counts = as_counts(X)
        damped = np.minimum(counts.data, 1) + np.log(np.maximum(counts.data, 1))
        vectors = with_values(counts, damped * self.idf_[counts.indices])
        return normalize(vectors, copy=False) if vectors.nnz else vectors

    def margins(self, vectors: sparse.csr_array) -> np.ndarray:
        """Documents × categories: how far each is on the positive side of each SVM."""
        return vectors @ self.coef_.T + self.intercept_

    def predict(self, X: Any) -> np.ndarray:
        """Labels, in the shape of those that it was trained on."""
        chosen = decide(self.margins(self.vectors(X)), self.label_count)
        if self.label_count == "one":
            return self.classes_[chosen.argmax(axis=1)]
        return chosen.astype(np.int8)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.classifier_tags.multi_label = True
        return tags


def label_count_of(y: np.ndarray) -> LabelCount:
    """What the training labels show: a model gives no category only if some document had none."""
    if y.ndim == 1:
        return "one"
    return "at least one" if y.any(axis=1).all() else "any"


def decide(margins: np.ndarray, label_count: LabelCount) -> np.ndarray:
    """Documents × categories, True where the document gets the category."""
    chosen = np.zeros(margins.shape, bool) if label_count == "one" else margins > 0
    if label_count != "any":
        chosen[np.arange(len(margins)), margins.argmax(axis=1)] = True
    return chosen


def _svms(vectors: sparse.csr_array, members: np.ndarray) -> np.ndarray:
    """A row for each category against the rest: its weights, and last its intercept."""
    design = sparse.hstack([vectors, sparse.csr_array(np.ones((len(members), 1)))], format="csr")
    weights = np.zeros((members.shape[1], design.shape[1]))
    weights[:, -1] = np.where(members.all(axis=0), SURE_MARGIN, -SURE_MARGIN)
    mixed = np.flatnonzero(members.any(axis=0) & ~members.all(axis=0))
    # On a small corpus scikit-learn's checks cost more than its fit, so several categories are
    # solved as the blocks of one problem.
    together = max(ENTRIES_IN_ONE_FIT // design.nnz, 1)
    for start in range(0, len(mixed), together):
        group = mixed[start : start + together]
        inside = members[:, group].T
        share = inside.mean(axis=1, keepdims=True)
        importance = np.where(inside, ((1 - share) / share) ** BALANCE, 1)
        importance /= importance.mean(axis=1, keepdims=True)
        blocks = sparse.block_diag([design] * len(group), format="csr")
        svm = make_pipeline(_WeightedSVM(dual=True, fit_intercept=False, tol=TOLERANCE))
        svm = fit_seeded(svm, blocks, np.where(inside, importance, -importance).ravel(), seed=0)
        weights[group] = svm[0].coef_.reshape(len(group), -1)
    return weights


class _WeightedSVM(LinearSVC):
    """The sign of each y is its class, and its size is its weight."""

    def fit(self, X: Any, y: np.ndarray) -> Self:
        return super().fit(X, y > 0, sample_weight=np.abs(y))
