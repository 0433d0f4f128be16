"""Information gain and χ² as Weka's attribute evaluators compute them."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.special import xlogy

from termsieve.filters.discretisation import intervals
from termsieve.filters.inputs import as_counts, as_membership
from termsieve.filters.merges import rank
from termsieve.filters.statistics import gather, survey
from termsieve.filters.top_terms import TopTermsSelector

# Terms are discretised in blocks of about this many terms × categories, which bounds the memory.
_BLOCK_CELLS = 2**16


def _ig(observed: np.ndarray, expected: np.ndarray) -> np.ndarray:
    return xlogy(observed, observed / expected) / np.log(2)


def _chi(observed: np.ndarray, expected: np.ndarray) -> np.ndarray:
    return np.square(observed - expected) / expected


_CELL_SCORES: dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {"ig": _ig, "chi": _chi}


class MDLSelector(TopTermsSelector):
    """Keep the k terms with the highest information gain or χ², as Weka computes them.

    A term's TF-IDF weights are cut into intervals by Fayyad and Irani's rule of minimum
    description length (MDL). The score is that of the table of intervals × categories, so there
    is nothing to merge. These are the values of Weka's ``InfoGainAttributeEval`` and
    ``ChiSquaredAttributeEval`` on the same weights.

    A term for which no cut is accepted scores 0, and most terms do. Of equal scores the lowest
    columns are kept, so a k above ``(scores_ > 0).sum()`` adds terms of no particular merit.

    Parameters
    ----------
    criterion : {"ig", "chi"}, default="ig"
        Information gain in bits, or the χ² statistic.
    k : int, default=200
        How many terms to keep.

    Attributes
    ----------
    scores_ : numpy.ndarray
        The score of each term.
    ranking_ : numpy.ndarray
        All columns, from best to worst.
    classes_ : numpy.ndarray
        The categories.
    statistics_ : CategoryStatistics
        The per-category sums, as `FilterSelector` has them.

    References
    ----------
    Fayyad and Irani (1993), "Multi-interval discretization of continuous-valued attributes for
    classification learning", IJCAI.

    Examples
    --------
    The first term tells the two categories apart, which is worth one bit. The second does not.

    >>> from termsieve.filters.mdl import MDLSelector
    >>> counts = [[1, 0], [1, 1], [0, 0], [0, 1]] * 5
    >>> labels = ["ship", "ship", "corn", "corn"] * 5
    >>> selector = MDLSelector("ig", k=1).fit(counts, labels)
    >>> selector.get_support().tolist(), round(float(selector.scores_[0]), 3)
    ([True, False], 1.0)
    """

    def __init__(self, criterion: str = "ig", k: int = 200) -> None:
        self.criterion = criterion
        self.k = k

    def fit(self, X: Any, y: Any) -> Self:
        """Score the terms.

        Parameters
        ----------
        X : array-like or sparse matrix
            Documents × terms, as raw counts. If any value is not a whole number, the values are
            taken as the weights.
        y : array-like
            A label for each document, or a documents × categories 0/1 matrix. A document then
            counts once in each of its categories, and those with none form one more category.

        Returns
        -------
        MDLSelector
            The fitted selector.
        """
        counts = as_counts(self._validated(X))
        self.statistics_ = gather(counts, y)
        self.classes_ = self.statistics_.classes
        documents, labels = _one_label_a_row(as_membership(y, counts.shape[0])[0])
        weights = survey(counts, y).weigh(counts)[documents].tocsc()
        width = max(_BLOCK_CELLS // len(self.classes_), 1)
        blocks = (weights[:, start : start + width] for start in range(0, counts.shape[1], width))
        self.scores_ = np.concatenate([self._scores(block, labels) for block in blocks])
        self.ranking_ = rank(self.scores_)
        self._warn_if_too_few_terms()
        return self

    def check_settings(self) -> None:
        """Raise a ValueError that names a bad `criterion` or `k`."""
        super().check_settings()
        if self.criterion not in tuple(_CELL_SCORES):
            raise ValueError(f"Unknown criterion {self.criterion!r}. Choose 'ig' or 'chi'.")

    def _scores(self, weights: sparse.csc_array, labels: np.ndarray) -> np.ndarray:
        n, sizes = len(labels), np.bincount(labels)
        scores = np.zeros(weights.shape[1])
        for columns, tables in intervals(weights, labels):
            is_part = tables.sum(axis=1) < n  # a column that was never cut scores exactly 0
            observed = tables[is_part]
            expected = np.outer(observed.sum(axis=1), sizes) / n
            cells = _CELL_SCORES[self.criterion](observed, expected)
            np.add.at(scores, columns[is_part], cells.sum(axis=1))
        return scores / n if self.criterion == "ig" else scores


def _one_label_a_row(membership: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
    """A document's number for each of its categories, and those categories numbered from 0."""
    has_none = membership.sum(axis=1) == 0
    documents, categories = sparse.hstack([membership, has_none[:, None]]).nonzero()
    return documents, np.unique(categories, return_inverse=True)[1]
