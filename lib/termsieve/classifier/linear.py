"""The model proper: a linear SVM for each category on TF-IDF, its confidence and its reasons."""

from itertools import pairwise
from typing import Any, Literal, Self

import numpy as np
from scipy import optimize, sparse, special
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from sklearn.utils import Tags

from termsieve._estimators import fit_seeded
from termsieve.filters import as_counts, as_membership, document_frequency, idf, is_weighted, tfidf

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

SHARPNESS_RANGE = (0.01, 30.0)

MOST_REASONS = 5
NO_TERMS = "(none of the model's terms)"
NO_SUPPORT = "(no term speaks for it)"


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
            self.idf_ = idf(document_frequency(counts), counts.shape[0]).round(DECIMALS)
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
        return tfidf(as_counts(X), self.idf_)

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


def fit_sharpness(margins: np.ndarray, truth: np.ndarray, label_count: LabelCount) -> float:
    """The factor on the margins under which the true labels are most likely."""

    def loss(sharpness: float) -> float:
        # The last term is one imagined mistake by a margin of 1. Without it, a few documents
        # that are all labelled rightly would make the model certain.
        return -_log_chance(sharpness * margins, truth, label_count).sum() + sharpness

    found = optimize.minimize_scalar(loss, bounds=SHARPNESS_RANGE, method="bounded")
    return round(float(found.x), DECIMALS)


def probabilities(logits: np.ndarray, label_count: LabelCount) -> np.ndarray:
    """Documents × categories: the chance that the document is in the category."""
    if label_count == "one":
        return special.softmax(logits, axis=1)
    allowed = _log_allowed(logits, label_count)
    return np.exp(np.minimum(special.log_expit(logits) - allowed[:, None], 0))


def confidence(logits: np.ndarray, label_count: LabelCount) -> np.ndarray:
    """The chance that each document's label, or its whole set of labels, is right."""
    return np.exp(np.minimum(_log_chance(logits, decide(logits, label_count), label_count), 0))


def _log_chance(logits: np.ndarray, labels: np.ndarray, label_count: LabelCount) -> np.ndarray:
    if label_count == "one":
        return special.log_softmax(logits, axis=1)[labels]
    independent = special.log_expit(np.where(labels, logits, -logits)).sum(axis=1)
    return independent - _log_allowed(logits, label_count)


def _log_allowed(logits: np.ndarray, label_count: LabelCount) -> np.ndarray:
    """The log of the chance that independent answers make a set that a document may have."""
    if label_count == "any":
        return np.zeros(len(logits))
    not_empty = -np.expm1(special.log_expit(-logits).sum(axis=1))
    return np.log(np.maximum(not_empty, np.finfo(float).tiny))


def deciding_terms(
    model: LinearModel, vectors: sparse.csr_array, chosen: np.ndarray, terms: np.ndarray
) -> list[str]:
    """For each document, the terms that add most to the margins of its labels, strongest first."""
    documents, categories = np.nonzero(chosen)
    pairs = vectors[documents].tocoo()
    pushes = pairs.data * model.coef_[categories[pairs.row], pairs.col]
    # With several labels, a term's pushes towards each of them add up.
    support = sparse.csr_array(
        (np.maximum(pushes, 0), (documents[pairs.row], pairs.col)), shape=vectors.shape
    )
    support.eliminate_zeros()
    rows = np.repeat(np.arange(len(chosen)), np.diff(support.indptr))
    strongest_first = terms[support.indices[np.lexsort((-support.data, rows))]].tolist()
    otherwise = np.where(np.diff(vectors.indptr), NO_SUPPORT, NO_TERMS).tolist()
    return [
        ", ".join(strongest_first[start : min(end, start + MOST_REASONS)]) or note
        for (start, end), note in zip(pairwise(support.indptr.tolist()), otherwise, strict=True)
    ]
