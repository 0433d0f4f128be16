"""liblinear's logistic regression, for the versions of scikit-learn that drop that solver."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression


class MaxEnt(ClassifierMixin, BaseEstimator):
    """Minimise ½(‖w‖² + b²) + C Σ log-loss for two classes, until no gradient exceeds `tol`.

    The intercept b is penalised like a weight, as liblinear does and the other solvers do not. So
    it is fitted as the weight of one more column, which holds ones.
    """

    def __init__(
        self, C: float = 1.0, tol: float = 1e-4, max_iter: int = 1000, random_state: int = 0
    ) -> None:
        self.C, self.tol, self.max_iter, self.random_state = C, tol, max_iter, random_state

    def fit(self, X: Any, y: Any) -> Self:
        """Set `coef_` and `intercept_`."""
        n_rows, self.n_features_in_ = X.shape
        # scikit-learn's tolerance is on the mean loss. A weight on every row stands for C, whose
        # name depends on the version.
        tol = self.tol / (self.C * n_rows)
        model = LogisticRegression(
            solver="newton-cg", fit_intercept=False, tol=tol, max_iter=self.max_iter
        )
        self.model_ = model.fit(_with_ones(X), y, sample_weight=np.full(n_rows, self.C))
        self.classes_ = model.classes_
        self.coef_, self.intercept_ = model.coef_[:, :-1], model.coef_[:, -1]
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        """w · x + b for each row."""
        return self.model_.decision_function(_with_ones(X))

    def predict_proba(self, X: Any) -> np.ndarray:
        """Each class's probability for each row."""
        return self.model_.predict_proba(_with_ones(X))

    def predict(self, X: Any) -> np.ndarray:
        """The more probable class of each row."""
        return self.model_.predict(_with_ones(X))


def _with_ones(X: Any) -> sparse.csr_array:
    ones = sparse.csr_array(np.ones((X.shape[0], 1)))
    return sparse.hstack([sparse.csr_array(X), ones], format="csr")
