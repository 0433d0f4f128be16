"""Forward selection: each new term is the one that best explains what the others get wrong."""

from collections.abc import Iterator
from numbers import Integral
from typing import Any, Self

import numpy as np
from scipy import optimize, sparse

from termsieve.filters.inputs import as_counts, as_membership
from termsieve.filters.merges import rank
from termsieve.filters.scoring import merged_scores, resolve
from termsieve.filters.statistics import gather, survey
from termsieve.filters.top_terms import TopTermsSelector

# The penalty on a weight, as a number of documents that show no effect; less in a small corpus.
PENALTY, DOCUMENTS_PER_PENALTY = 20.0, 300
# The model is trained again whenever the selection has grown by this factor.
REFIT_GROWTH, REFIT_STEPS = 1.1, 12
# Gains this close count as equal, so that rounding never decides between two terms.
TIE = 1e-7


class GreedySelector(TopTermsSelector):
    """Keep k terms that work well together. This is the recommended selector.

    A filter scores each term alone, so it spends places on terms that say the same thing. This
    selector trains one linear model a category on the terms so far, and adds the term that
    promises the largest fall in their loss. Like `FilterSelector` it takes raw counts, with a
    vector of labels or a 0/1 matrix. The terms for a smaller k are the first of a larger one.

    Parameters
    ----------
    k : how many terms to keep.
    n_candidates : how many terms, the best by CHI under the maximum, take part. If k is larger,
        the other places are filled in the order of CHI.

    Attributes
    ----------
    ranking_ : all columns: the k chosen in order, then the rest by CHI.
    scores_ : the gain that each chosen term promised at its turn; 0 for the rest.
    classes_ : the categories.
    statistics_ : the per-category sums, as in `FilterSelector`.
    """

    def __init__(self, k: int = 200, n_candidates: int = 3000) -> None:
        self.k = k
        self.n_candidates = n_candidates

    def fit(self, X: Any, y: Any) -> Self:
        """Choose the terms."""
        if not isinstance(self.n_candidates, Integral) or self.n_candidates < 1:
            raise ValueError(
                f"n_candidates must be a whole number, at least 1, not {self.n_candidates!r}."
            )
        counts = as_counts(self._validated(X))
        self.statistics_ = gather(counts, y)
        membership, self.classes_ = as_membership(y, counts.shape[0])
        order = rank(merged_scores(self.statistics_, [resolve("chi", "max")])[0])
        candidates = order[self.statistics_.total_presence[order] > 0][: self.n_candidates]
        features = _features(survey(counts, y).weigh(counts)[:, candidates])
        self.scores_ = np.zeros(counts.shape[1])
        chosen = []
        for place, gain in _forward(features, membership.toarray(), self.k):
            chosen.append(candidates[place])
            self.scores_[candidates[place]] = gain
        self.ranking_ = np.concatenate([chosen, order[~np.isin(order, chosen)]]).astype(np.intp)
        self._warn_if_too_few_terms()
        return self


def _features(weights: sparse.csr_array) -> sparse.csc_array:
    """Roots of TF-IDF, halfway to presence, scaled so that a typical occurrence is 1."""
    columns = weights.tocsc()
    holders = np.diff(columns.indptr)
    columns.data = np.sqrt(columns.data / np.repeat(columns.sum(axis=0) / holders, holders))
    return columns


def _forward(
    features: sparse.csc_array, membership: np.ndarray, k: int
) -> Iterator[tuple[int, float]]:
    """Columns in the order of forward selection, each with its gain."""
    n_documents, n_columns = features.shape
    priors = membership.mean(axis=0)
    useful = (priors > 0) & (priors < 1)
    signs = 2 * membership[:, useful] - 1
    importance = 1 / (priors[useful] * (1 - priors[useful]))  # a small category counts in full
    penalty = min(PENALTY, n_documents / DOCUMENTS_PER_PENALTY)
    rows, means = features.tocsr(), features.sum(axis=0) / n_documents
    # The squared length of the part of each column that the chosen columns cannot express.
    novelty = (features * features).sum(axis=0) - n_documents * means**2 + penalty
    factor = np.zeros((min(k, n_columns), n_columns))  # Cholesky rows of the Gram matrix
    chosen: list[int] = []
    coefficients, refit_at = np.zeros((1, signs.shape[1])), 0.0
    for step in range(len(factor)):
        if step >= refit_at:
            coefficients, errors = _refit(features[:, chosen], signs, coefficients, penalty)
            slopes, refit_at = features.T @ errors, step * REFIT_GROWTH
        gains = np.square(slopes) @ importance / novelty
        gains[chosen] = -1
        best = int(np.argmax(gains >= gains.max() * (1 - TIE)))
        chosen.append(best)
        yield best, float(gains[best] / n_documents)

        entries = slice(*features.indptr[best : best + 2])
        overlap = features.data[entries] @ rows[features.indices[entries]]
        overlap -= n_documents * means * means[best] + factor[:step, best] @ factor[:step]
        length = np.sqrt(novelty[best])
        factor[step] = overlap / length
        novelty = np.maximum(novelty - np.square(factor[step]), penalty)
        slopes -= np.outer(factor[step], slopes[best] / length)


def _refit(
    chosen: sparse.csc_array, signs: np.ndarray, start: np.ndarray, penalty: float
) -> tuple[np.ndarray, np.ndarray]:
    """A few steps towards each category's squared-hinge SVM: its coefficients and its errors."""
    design = sparse.hstack([sparse.csc_array(np.ones((len(signs), 1))), chosen], format="csr")
    start = np.pad(start, ((0, design.shape[1] - len(start)), (0, 0)))
    penalties = np.r_[0, np.full(chosen.shape[1], penalty)][:, None]  # none on the intercept
    scale = 1 / np.sqrt((design * design).sum(axis=0) + penalty)[:, None]

    def errors(coefficients: np.ndarray) -> np.ndarray:
        return signs * np.maximum(1 - signs * (design @ coefficients), 0)

    def loss_and_gradient(scaled: np.ndarray) -> tuple[float, np.ndarray]:
        coefficients = scaled.reshape(start.shape) * scale
        missed, pull = errors(coefficients), penalties * coefficients
        loss = (np.square(missed).sum() + (pull * coefficients).sum()) / 2
        return loss, ((pull - design.T @ missed) * scale).ravel()

    found = optimize.minimize(
        loss_and_gradient,
        (start / scale).ravel(),
        jac=True,
        method="L-BFGS-B",
        options={"maxiter": REFIT_STEPS},
    )
    coefficients = found.x.reshape(start.shape) * scale
    return coefficients, errors(coefficients)
