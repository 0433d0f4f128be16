"""A first population made from the filters' rankings, instead of from noise."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from termsieve.filters import FilterSelector
from termsieve.greedy import GreedySelector

DEFAULT_START = ("greedy", "chi", "ig", "exfcfs")


def resolve_rankings(start: str | Sequence[Any], X: Any, y: np.ndarray, budget: int) -> np.ndarray:
    """One order of all the columns, best first, for each name or array in `start`."""
    start = _items(start)
    if not len(start):
        raise ValueError(
            "start is empty: give score names or rankings, or None for a random start."
        )
    return np.stack([_completed(_ranking(item, X, y, budget), X.shape[1]) for item in start])


def start_names(start: str | Sequence[Any]) -> list[str]:
    """What each ranking of `start` is made by: a method's name, or "given"."""
    return [item if isinstance(item, str) else "given" for item in _items(start)]


def starting_columns(rankings: np.ndarray, count: int, budget: int) -> list[np.ndarray]:
    """The rankings take turns. Half the masks fill the budget; the rest step down to one column."""
    full = -(-count // 2)
    ladder = np.geomspace(1, budget, count - full + 1)[:-1][::-1]
    lengths = [budget] * full + np.rint(ladder).astype(int).tolist()
    return [rankings[at % len(rankings), :length] for at, length in enumerate(lengths)]


def _items(start: str | Sequence[Any]) -> Sequence[Any]:
    if not isinstance(start, str):
        return start
    return DEFAULT_START if start == "filters" else [start]


def _ranking(item: Any, X: Any, y: np.ndarray, budget: int) -> np.ndarray:
    if not isinstance(item, str):
        return np.asarray(item)
    selector = GreedySelector(budget) if item == "greedy" else FilterSelector(item, budget)
    return selector.fit(X, y).ranking_


def _completed(ranking: np.ndarray, n_features: int) -> np.ndarray:
    if (
        ranking.ndim != 1
        or ranking.dtype.kind not in "iu"
        or not len(ranking)
        or len(np.unique(ranking)) < len(ranking)
        or not 0 <= ranking.min() <= ranking.max() < n_features
    ):
        raise ValueError(
            "Each item of start must be a score name or a ranking: distinct column numbers from "
            f"0 to {n_features - 1}, best first. For one ranking, pass start=[ranking]."
        )
    return np.concatenate([ranking.astype(np.int64), np.setdiff1d(np.arange(n_features), ranking)])
