"""What the selectors that keep the head of a ranking have in common."""

import warnings
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from termsieve.filters.inputs import refuse_texts


class TopTermsSelector(SelectorMixin, BaseEstimator):
    """Keeps the first `k` columns of `ranking_`."""

    k: int
    n_features_in_: int
    ranking_: np.ndarray

    def check_settings(self) -> None:
        """Raise the ValueError that `fit` would raise for a bad parameter, without any data."""
        if isinstance(self.k, bool) or not isinstance(self.k, Integral) or self.k < 1:
            raise ValueError(f"k must be a whole number of terms, at least 1, not {self.k!r}.")

    def _validated(self, X: Any) -> Any:
        self.check_settings()
        refuse_texts(X)
        return validate_data(self, X, accept_sparse="csr", dtype="numeric")

    def _warn_if_too_few_terms(self) -> None:
        if self.k > self.n_features_in_:
            warnings.warn(
                f"k={self.k} is more than the {self.n_features_in_} terms, so all are kept.",
                stacklevel=3,
            )

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self, "ranking_")
        self.check_settings()
        mask = np.zeros(self.n_features_in_, dtype=bool)
        mask[self.ranking_[: self.k]] = True
        return mask

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.positive_only = True
        tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
