"""Every way to choose k terms that notebook 14 compares, behind one signature."""

import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_selection import RFE, chi2, mutual_info_classif
from sklearn.preprocessing import MaxAbsScaler
from sklearn.svm import LinearSVC

from termsieve.filters import FilterSelector
from termsieve.filters.merges import rank
from termsieve.genetic import GeneticSelector
from termsieve.greedy import GreedySelector

# scikit-learn's mutual information takes milliseconds a term, so it sees only the most frequent.
MOST_MI_TERMS = 20_000
GENERATIONS = 100
GENETIC_SIZES = (20, 50, 200)


class Training(NamedTuple):
    """All that a contender may see."""

    counts: sparse.csr_array
    weights: sparse.csr_array
    targets: np.ndarray


# Yields (k, columns, CPU seconds to get this selection from nothing).
Contender = Callable[[Training, Sequence[int], int], Iterator[tuple[int, np.ndarray, float]]]


def select(data: Training, method: str, sizes: Sequence[int], seed: int) -> list[tuple]:
    """One contender's selections."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        return list(CONTENDERS[method](data, sizes, seed))


def _ranked(ranking: Callable[[Training], np.ndarray]) -> Contender:
    def contender(data: Training, sizes: Sequence[int], seed: int) -> Iterator[tuple]:
        started = time.process_time()
        order = ranking(data)
        seconds = time.process_time() - started
        return ((k, order[:k], seconds) for k in sizes)

    return contender


def _filter(score: str, merge: str | None = None) -> Contender:
    return _ranked(
        lambda data: FilterSelector(score, 1, merge).fit(data.counts, data.targets).ranking_
    )


def _mutual_information(data: Training) -> np.ndarray:
    presence = (data.counts > 0).astype(np.int8)
    frequent = rank(presence.sum(axis=0))[:MOST_MI_TERMS]
    return frequent[rank(mutual_info_classif(presence[:, frequent].tocsc(), data.targets))]


def _greedy(data: Training, sizes: Sequence[int], seed: int) -> Iterator[tuple]:
    for k in sizes:
        started = time.process_time()
        columns = GreedySelector(k).fit(data.counts, data.targets).ranking_[:k]
        yield k, columns, time.process_time() - started


def _genetic(data: Training, sizes: Sequence[int], seed: int, **setting: str) -> Iterator[tuple]:
    scaled = MaxAbsScaler().fit_transform(data.weights)  # as the final classifier sees them
    for k in sorted(set(sizes) & set(GENETIC_SIZES)):
        started = time.process_time()
        search = GeneticSelector("maxent", max_features=k, generations=GENERATIONS, verbose=False)
        search.set_params(random_state=seed, **setting).fit(scaled, data.targets)
        yield k, search.get_support(indices=True), time.process_time() - started


def _l1(data: Training, sizes: Sequence[int], seed: int) -> Iterator[tuple]:
    """Weaken the penalty until k terms have a weight, then keep the k heaviest."""
    started, cost, strength = time.process_time(), 0.001, np.zeros(data.weights.shape[1])
    for k in sorted(sizes):
        while np.count_nonzero(strength) < k and cost < 100:
            model = LinearSVC(penalty="l1", C=cost, tol=1e-3, random_state=seed)
            strength = np.abs(model.fit(data.weights, data.targets).coef_).sum(axis=0)
            cost *= 2**0.5
        yield k, rank(strength)[:k], time.process_time() - started


def _rfe(data: Training, sizes: Sequence[int], seed: int) -> Iterator[tuple]:
    """Drop a quarter of the remaining terms at each step; RFE's own step is a fixed number."""
    started, columns = time.process_time(), np.unique(data.weights.indices)
    for k in sorted(sizes, reverse=True):
        while len(columns) > k:
            keep = max(k, len(columns) * 3 // 4)
            step = RFE(LinearSVC(random_state=seed), n_features_to_select=keep, step=len(columns))
            columns = columns[step.fit(data.weights[:, columns], data.targets).support_]
        yield k, columns, time.process_time() - started


CONTENDERS: dict[str, Contender] = {
    "Greedy": _greedy,
    "Genetic": partial(_genetic, objective="f1", mutation="swap", start="filters"),
    "Genetic (paper)": _genetic,
    "ExFCFS": _filter("exfcfs"),
    "FCFS": _filter("fcfs"),
    "CHI": _filter("chi", "max"),
    "IG": _filter("ig", "max"),
    "Round robin": _filter("ig", "round-robin"),
    "BNS": _filter("bns"),
    "Gini": _filter("gini"),
    "DFS": _filter("dfs"),
    "Odds ratio": _filter("odds"),
    "GSS": _filter("gss"),
    "NGL": _filter("ngl"),
    "sklearn chi2": _ranked(lambda data: rank(np.nan_to_num(chi2(data.counts, data.targets)[0]))),
    "sklearn MI": _ranked(_mutual_information),
    "sklearn L1": _l1,
    "sklearn RFE": _rfe,
}
