"""The model proper: a linear SVM for each category on TF-IDF, with its confidence and reasons."""

import warnings
from typing import Any, Literal, Self

import numpy as np
from scipy import optimize, sparse, special
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.svm import LinearSVC
from sklearn.utils import Tags

from termsieve._estimators import fit_seeded
from termsieve.filters import as_counts, as_membership, document_frequency, idf, is_weighted, tfidf

# How many categories a document gets.
LabelCount = Literal["one", "at least one", "any"]

# A category's documents count (others / members) ** BALANCE times as much as the others. At 0 a
# rare category is seldom named; at 1, full balance, most of the documents given to it are wrong.
BALANCE = 0.25
# Terms that were chosen on the training rows fit them too well, so C is half of the usual 1.
C = 0.5
TOLERANCE = 0.1  # of a margin; liblinear's own default
# For a category that all documents are in, or none. An SVM aims for margins of 1 and −1.
SURE_MARGIN = 2.0

# Numbers are rounded as they are learnt, so that the saved file is both short and exact. A weight
# is ±unit × level², an idf is IDF_STEP × level, and each level is saved as one letter.
LEVELS, IDF_STEP, DECIMALS = 26, 0.5, 3
# The smallest weights are dropped, up to this share of the sum of all squared weights.
DROPPED_SHARE = 0.01

SHARPNESS_RANGE = (0.01, 30.0)
MOST_REASONS = 5


class LinearModel(ClassifierMixin, BaseEstimator):
    """Labels documents by their margins: one weighted sum of the terms for each category."""

    classes_: np.ndarray
    idf_: np.ndarray
    coef_: np.ndarray
    intercept_: np.ndarray
    unit_: float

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
            exact = idf(document_frequency(counts), counts.shape[0])
            self.idf_ = IDF_STEP * np.minimum(np.rint(exact / IDF_STEP), LEVELS)
        vectors = self.vectors(counts)
        weights, intercepts = _svms(vectors, members[:, int(self.is_mirrored(members.shape[1])) :])
        self.unit_ = float(f"{np.abs(weights).max() / LEVELS**2:.3g}") or 1.0
        levels = levels_of(_without_the_smallest(weights), self.unit_)
        # The intercepts take over what the rounding removes from the average document.
        intercepts += (weights - weights_of(levels, self.unit_)) @ vectors.mean(axis=0)
        return self.set_weights(levels, intercepts.round(DECIMALS), members.shape[1])

    def is_mirrored(self, n_categories: int) -> bool:
        """Whether one SVM serves two categories, so that only the second has weights of its own."""
        return self.label_count == "one" and n_categories == 2

    def set_weights(self, levels: np.ndarray, intercepts: np.ndarray, n_categories: int) -> Self:
        """Take the rows of the categories that have weights of their own."""
        if self.is_mirrored(n_categories):
            levels, intercepts = np.vstack([-levels, levels]), np.hstack([-intercepts, intercepts])
        self.coef_, self.intercept_ = weights_of(levels, self.unit_), intercepts
        return self

    def vectors(self, X: Any) -> sparse.csr_array:
        """Rows of (1 + ln count) × idf, of unit length. A value under 1 takes no logarithm."""
        return tfidf(as_counts(X), self.idf_)

    def margins(self, vectors: sparse.csr_array) -> np.ndarray:
        """Documents × categories: how far each is on the positive side of each SVM."""
        return vectors @ self.coef_.T + self.intercept_

    def guess(self) -> np.ndarray:
        """For a document without terms: 1 for each category that it gets, and otherwise −1."""
        return np.where(decide(self.intercept_[None], self.label_count)[0], 1.0, -1.0)

    def reasons(self, vectors: sparse.csr_array, chosen: np.ndarray) -> np.ndarray:
        """For each document, the columns that add most to the margins of its labels; then −1."""
        documents, categories = np.nonzero(chosen)
        pairs = vectors[documents].tocoo()
        pushes = pairs.data * self.coef_[categories[pairs.row], pairs.col]
        # With several labels, a term's pushes towards each of them add up.
        support = sparse.csr_array(
            (np.maximum(pushes, 0), (documents[pairs.row], pairs.col)), shape=vectors.shape
        )
        support.eliminate_zeros()
        rows = np.repeat(np.arange(len(chosen)), np.diff(support.indptr))
        strongest_first = support.indices[np.lexsort((-support.data, rows))]
        places = np.arange(len(rows)) - support.indptr[rows]
        reasons, shown = np.full((len(chosen), MOST_REASONS), -1), places < MOST_REASONS
        reasons[rows[shown], places[shown]] = strongest_first[shown]
        return reasons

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


def levels_of(weights: np.ndarray, unit: float) -> np.ndarray:
    """The signed levels. Small weights are many, so the steps between levels start small."""
    return np.rint(np.sign(weights) * np.sqrt(np.abs(weights) / unit)).astype(np.int16)


def weights_of(levels: np.ndarray, unit: float) -> np.ndarray:
    """The weights that signed levels stand for."""
    return unit * (levels * np.abs(levels))


def _svms(vectors: sparse.csr_array, members: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The weights and the intercept of one SVM for each category against the rest."""
    shares = members.mean(axis=0)
    weights = np.zeros((members.shape[1], vectors.shape[1]))
    intercepts = np.where(shares == 1, SURE_MARGIN, -SURE_MARGIN)
    mixed = np.flatnonzero((shares > 0) & (shares < 1))
    heavier = ((1 - shares[mixed]) / shares[mixed]) ** BALANCE
    if len(mixed) > 2 and (members.sum(axis=1) == 1).all():
        # Given one label a document, LinearSVC runs the loop below itself, in half the time.
        svm = _svm(vectors, members[:, mixed].argmax(axis=1), dict(enumerate(heavier)))
        weights[mixed], intercepts[mixed] = svm.coef_, svm.intercept_
        return weights, intercepts
    for row, times in zip(mixed, heavier, strict=True):
        svm = _svm(vectors, members[:, row], {False: max(1 / times, 1), True: max(times, 1)})
        weights[row], intercepts[row] = svm.coef_[0], svm.intercept_[0]
    return weights, intercepts


def _svm(vectors: sparse.csr_array, y: np.ndarray, importance: dict[Any, float]) -> LinearSVC:
    svm = LinearSVC(C=C, dual=True, tol=TOLERANCE, class_weight=importance)
    # On a small corpus, scikit-learn's checks cost more than its fit.
    with (
        config_context(assume_finite=True, skip_parameter_validation=True),
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", "The number of unique classes")  # training says more
        return fit_seeded(svm, vectors, y, seed=0)


def _without_the_smallest(weights: np.ndarray) -> np.ndarray:
    """Each term keeps its largest weight, so with two categories none is dropped."""
    squares = np.square(weights)
    ordered = np.sort(squares, axis=None)
    least = ordered[np.searchsorted(ordered.cumsum(), DROPPED_SHARE * ordered.sum())]
    return weights * (squares >= np.minimum(least, squares.max(axis=0)))


def fit_sharpness(margins: np.ndarray, truth: np.ndarray, label_count: LabelCount) -> float:
    """The factor on held-out margins under which the true labels are most likely.

    This is temperature scaling. It keeps the order and the signs of a document's margins, so the
    probabilities never overrule the labels whose F1 was measured.
    """

    def loss(sharpness: float) -> float:
        # The last term is one imagined mistake by a margin of 1. Without it, a few documents
        # that are all labelled rightly would make the model certain.
        return -_log_chance(sharpness * margins, truth, label_count).sum() + sharpness

    found = optimize.minimize_scalar(loss, bounds=SHARPNESS_RANGE, method="bounded")
    return round(float(found.x), DECIMALS)


def sharpness_for(wanted: float, margins: np.ndarray, label_count: LabelCount) -> float:
    """The factor under which one document's confidence comes closest to the `wanted` one."""
    factors = np.geomspace(*SHARPNESS_RANGE, 2000).round(DECIMALS)
    reached = confidence(np.outer(factors, margins), label_count)
    return float(factors[np.abs(reached - wanted).argmin()])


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
