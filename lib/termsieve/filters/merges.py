"""Merges: from a term's value in each category to one score. They take a category at a time."""

from typing import Protocol

import numpy as np


def rank(scores: np.ndarray) -> np.ndarray:
    """The columns from best to worst; of equal scores, the lowest column first."""
    return np.argsort(-scores, stable=True)


class Merge(Protocol):
    """A running merge."""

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
