"""Nam and Ho's classifier: Weka's SMO with its defaults."""

import warnings
from itertools import combinations
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from termsieve.comparison.hinge import fit_hinge
from termsieve.filters import as_membership, require_contrast, with_values


class SMOClassifier(ClassifierMixin, BaseEstimator):
    """A linear SVM with the hinge loss, on columns scaled to a range of 1.

    Given a label for each row it trains one machine for each pair of categories, and they vote;
    a tie goes to the first category. Given a 0/1 matrix it trains one machine for each category
    against the rest, and predicts such a matrix.
    """

    def __init__(self, C: float = 1.0, tol: float = 1e-3) -> None:
        self.C = C
        self.tol = tol

    def fit(self, X: Any, y: Any) -> Self:
        """Train on TF-IDF weights, or any other values."""
        if not (self.C > 0 and self.tol > 0):
            raise ValueError(f"C and tol must be above zero, not {self.C!r} and {self.tol!r}.")
        matrix = self._rounded(X, reset=True)
        y = y if y is None else np.asarray(y)
        self.multilabel_ = np.ndim(y) == 2 and y.shape[1] > 1
        if np.ndim(y) == 2 and not self.multilabel_:
            y = column_or_1d(y, warn=True)
        membership, self.classes_ = as_membership(y, matrix.shape[0])
        require_contrast(membership.sum(axis=0), matrix.shape[0])
        ranges = matrix.max(axis=0).toarray().ravel() - matrix.min(axis=0).toarray().ravel()
        scale = np.divide(1, ranges, out=np.zeros(len(ranges)), where=ranges > 0)
        scaled = with_values(matrix, matrix.data * scale[matrix.indices])
        members = membership.toarray().T.astype(bool)
        if self.multilabel_:
            sides = [(~inside, inside) for inside in members]
        else:
            sides = list(combinations(members, 2))
        machines = [self._machine(scaled, negative, positive) for negative, positive in sides]
        self.coef_ = np.array([weights for weights, _ in machines]) * scale
        self.intercept_ = np.array([intercept for _, intercept in machines])
        return self

    def predict(self, X: Any) -> np.ndarray:
        """A label for each row, or a 0/1 matrix if it was trained on one."""
        check_is_fitted(self)
        positive = self._rounded(X, reset=False) @ self.coef_.T + self.intercept_ > 0
        if self.multilabel_:
            return positive.astype(np.int64)
        votes = np.zeros((len(self.classes_), len(positive)), dtype=np.int32)
        pairs = combinations(range(len(self.classes_)), 2)
        for (first, second), for_second in zip(pairs, positive.T, strict=True):
            votes[first] += ~for_second
            votes[second] += for_second
        return self.classes_[votes.argmax(axis=0)]

    def _machine(
        self, X: sparse.csr_array, negative: np.ndarray, positive: np.ndarray
    ) -> tuple[np.ndarray, float]:
        if not (negative.any() and positive.any()):
            return np.zeros(X.shape[1]), 1.0 if positive.any() else -1.0
        rows = np.flatnonzero(negative | positive)
        signs = np.where(positive[rows], 1.0, -1.0)
        # libsvm and Weka bound the gap between two rows' errors, each of which is half of it.
        weights, intercept, converged = fit_hinge(X, rows, signs, float(self.C), self.tol / 2)
        if not converged:
            warnings.warn("An SVM did not reach tol.", ConvergenceWarning, stacklevel=2)
        return weights, intercept

    def _rounded(self, X: Any, reset: bool) -> sparse.csr_array:
        """Single precision hides the last bits of a logarithm, which differ between CPUs."""
        checked = validate_data(self, X, accept_sparse="csr", dtype=np.float32, reset=reset)
        matrix = sparse.csr_array(checked, dtype=np.float64, copy=True)
        matrix.sum_duplicates()
        return matrix

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.classifier_tags.multi_label = True
        return tags
