"""From counts and labels to a ranking: apply a score to each category, and merge the values."""

import inspect
from collections.abc import Sequence
from typing import Any, Protocol, overload

import numpy as np

from termsieve._options import require_one_of
from termsieve.filters.scores import SCORES, Score
from termsieve.filters.statistics import Category, CategoryStatistics, categories, gather


@overload
def score_terms(  # type: ignore[overload-overlap]
    counts: Any,
    y: Any,
    score: str | Score = ...,
    merge: str | None = ...,
    *,
    per_category: bool = ...,
) -> np.ndarray: ...


@overload
def score_terms(
    counts: Any,
    y: Any,
    score: Sequence[str | Score],
    merge: str | None = ...,
    *,
    per_category: bool = ...,
) -> list[np.ndarray]: ...


def score_terms(
    counts: Any,
    y: Any,
    score: str | Score | Sequence[str | Score] = "exfcfs",
    merge: str | None = None,
    *,
    per_category: bool = False,
) -> np.ndarray | list[np.ndarray]:
    """Score every term; higher is better.

    Parameters
    ----------
    counts : sparse matrix or array-like of shape (n_documents, n_terms)
        Presence and TF-IDF are derived from raw counts. If any value is not a whole number, the
        values serve as both counts and weights.
    y : array-like of shape (n_documents,) or (n_documents, n_categories)
        A label for each document, or a 0/1 matrix.
    score : str, callable or list of these, default="exfcfs"
        A name in `termsieve.filters.SCORES`, such as "chi", or a function from a
        `Category` to a value for each term. A list costs one pass over the documents.
    merge : {"mean", "max", "sum", "round-robin"} or None, default=None
        How a term's values in the categories become one score; "mean" is weighted by the
        categories' sizes. None takes the score's own merge, and "max" for a function.
    per_category : bool, default=False
        Return the values in each category instead of merging them.

    Returns
    -------
    numpy.ndarray of shape (n_terms,) or (n_categories, n_terms)
        The rows follow the sorted labels, or the columns of the label matrix. A list of scores
        gives a list of arrays.

    Examples
    --------
    The first term marks a category, the second is in every document, and the third is in one.

    >>> from termsieve import score_terms
    >>> counts = [[2, 1, 0], [1, 1, 0], [0, 1, 1], [0, 3, 0]]
    >>> y = ["garden", "garden", "kitchen", "kitchen"]
    >>> score_terms(counts, y, "chi").round(2)
    array([4.  , 0.  , 1.33])
    >>> score_terms(counts, y, "dia", per_category=True)
    array([[1. , 0.5, 0. ],
           [0. , 0.5, 1. ]])
    """
    single = isinstance(score, str) or not isinstance(score, Sequence)
    asked: Any = [score] if single else score
    choices = [resolve(one, merge) for one in asked]
    statistics = gather(counts, y)
    if per_category:
        results = [category_values(statistics, function) for function, _ in choices]
    else:
        results = merged_scores(statistics, choices)
    return results[0] if single else results


def resolve(score: str | Score, merge: str | None) -> tuple[Score, str | None]:
    """The function and the merge that a user's two arguments stand for."""
    if merge is not None:
        require_one_of("merge", merge, MERGES)
    if callable(score):
        return _checked(score), merge or "max"
    require_one_of("score", score, SCORES)
    return SCORES[score].function, merge or SCORES[score].merge


def merged_scores(
    statistics: CategoryStatistics, choices: Sequence[tuple[Score, str | None]]
) -> list[np.ndarray]:
    """A score for each term, for each choice from `resolve`."""
    n_terms = len(statistics.total_presence)
    priors = statistics.sizes / statistics.sizes.sum()
    merges = [MERGES[merge](n_terms) if merge else None for _, merge in choices]
    for row, category in categories(statistics):
        for (function, _), running in zip(choices, merges, strict=True):
            if running:
                running.add(function(category), priors[row])
    return [running.result() if running else statistics.total_presence.copy() for running in merges]


def category_values(statistics: CategoryStatistics, function: Score) -> np.ndarray:
    """Categories × terms; a category without documents has zeros."""
    values = np.zeros(statistics.presence.shape)
    for row, category in categories(statistics):
        values[row] = function(category)
    return values


def rank(scores: np.ndarray) -> np.ndarray:
    """The columns from best to worst; of equal scores, the lowest column first."""
    return np.argsort(-scores, stable=True)


class Merge(Protocol):
    """From a term's value in each category to one score, taking a category at a time."""

    def __init__(self, n_terms: int) -> None: ...

    def add(self, values: np.ndarray, prior: float) -> None: ...

    def result(self) -> np.ndarray: ...


class Sum:
    """Every category counts alike."""

    def __init__(self, n_terms: int) -> None:
        self._total = np.zeros(n_terms)

    def add(self, values: np.ndarray, prior: float) -> None:
        self._total += values

    def result(self) -> np.ndarray:
        return self._total


class Mean(Sum):
    """Nam and Ho's Eq. 3: the mean, weighted by the categories' priors."""

    def add(self, values: np.ndarray, prior: float) -> None:
        self._total += prior * values


class Maximum:
    """Nam and Ho's Eq. 5: a term is as good as its best category finds it."""

    def __init__(self, n_terms: int) -> None:
        self._best = np.full(n_terms, -np.inf)

    def add(self, values: np.ndarray, prior: float) -> None:
        np.maximum(self._best, values, out=self._best)

    def result(self) -> np.ndarray:
        return self._best


class RoundRobin:
    """Every category's best term, then every category's second, and so on.

    Within a round the higher value goes first, so the names of the categories play no part.
    The score is the number of terms from this one to the end of that order.
    """

    def __init__(self, n_terms: int) -> None:
        self._round = np.full(n_terms, n_terms)
        self._value = np.full(n_terms, -np.inf)

    def add(self, values: np.ndarray, prior: float) -> None:
        places = np.argsort(rank(values))
        sooner = (places < self._round) | ((places == self._round) & (values > self._value))
        self._round[sooner], self._value[sooner] = places[sooner], values[sooner]

    def result(self) -> np.ndarray:
        order = np.lexsort((-self._value, self._round))
        return (len(order) - np.argsort(order)).astype(np.float64)


MERGES: dict[str, type[Merge]] = {
    "mean": Mean,
    "max": Maximum,
    "sum": Sum,
    "round-robin": RoundRobin,
}


def _checked(function: Score) -> Score:
    name = getattr(function, "__name__", "function")
    _require_one_argument(function, name)

    def checked(category: Category) -> np.ndarray:
        values = np.asarray(function(category), dtype=np.float64)
        if values.shape != (category.n_terms,):
            raise ValueError(
                f"The score {name} must return one value for each of the {category.n_terms:,} "
                f"terms, not shape {values.shape}."
            )
        if not np.isfinite(values).all():
            raise ValueError(
                f"The score {name} returned NaN or infinity for column "
                f"{np.argmin(np.isfinite(values))}. Does it divide by an empty cell?"
            )
        return values

    return checked


def _require_one_argument(function: Score, name: str) -> None:
    try:
        inspect.signature(function).bind("category")
    except TypeError as error:
        raise ValueError(
            f"{name} is not a score. A score takes one argument, a Category, and returns a value "
            "for each term, as in `lambda c: c.A / c.n_c`. A scikit-learn function of (X, y) "
            f"belongs in SelectKBest({name}); our own χ² is named 'chi'."
        ) from error
    except ValueError:
        pass  # compiled functions have no signature to read
