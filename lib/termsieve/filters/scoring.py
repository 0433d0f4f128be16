"""From counts and labels to scores."""

from collections.abc import Sequence
from typing import Any, overload

import numpy as np

from termsieve.filters.category import Category, categories
from termsieve.filters.merges import MERGES
from termsieve.filters.scores import SCORES, Score
from termsieve.filters.statistics import CategoryStatistics, gather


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
    counts : documents × terms, sparse or dense. Presence and TF-IDF are derived from raw counts.
        If any value is not a whole number, the values serve as both counts and weights.
    y : a label for each document, or a documents × categories 0/1 matrix.
    score : "df", "dia", "ig", "chi", "cmfs", "ocfs", "fcfs", "exfcfs", "bns", "gini", "dfs",
        "odds", "gss" or "ngl"; or a function from a `Category` to a value for each term.
        A list of these gives a list of results, for one pass over the documents.
    merge : "mean" (weighted by the priors), "max", "sum" or "round-robin". None takes the
        score's own merge, and "max" for a function.
    per_category : return the categories × terms values instead of merging them. The rows follow
        the sorted labels, or the columns of the label matrix.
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
    if merge not in (None, *MERGES):
        raise ValueError(f"Unknown merge {merge!r}. Choose None or one of: {', '.join(MERGES)}.")
    if callable(score):
        return _checked(score), merge or "max"
    if score not in tuple(SCORES):
        raise ValueError(
            f"Unknown score {score!r}. Pass a function, or one of: {', '.join(SCORES)}."
        )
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


def _checked(function: Score) -> Score:
    name = getattr(function, "__name__", "function")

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
