"""The loop of Çatak's Algorithms 1 and 2: its objective, its start, its record, and one step."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from termsieve.filters import FilterSelector
from termsieve.genetic import operators
from termsieve.genetic.operators import (
    SETTLED_THRESHOLD,
    GenePool,
    first_genes,
    sizes,
    threshold,
    unpack,
)
from termsieve.greedy import GreedySelector

Objective = Callable[[float, int], float]
OBJECTIVES = ("paper", "f1", "size")
DEFAULT_START = ("greedy", "chi", "ig", "exfcfs")

HISTORY_COLUMNS = (
    "generation", "threshold",
    "best_fitness", "best_score", "best_accuracy", "best_size",
    "offspring_fitness", "offspring_score", "offspring_accuracy", "offspring_size",
    "mean_fitness", "mean_score", "mean_accuracy", "mean_size",
)  # fmt: skip

# The columns of a table of results, one row a mask.
FITNESS, SCORE, ACCURACY, SIZE = range(4)


def resolve_objective(objective: str | Objective, n_features: int) -> Objective:
    """The fitness of (score, size). An empty mask gets the worst, whatever the objective."""
    named: dict[str, Objective] = {
        "paper": lambda score, size: n_features / size + score,  # Eq. 14
        "f1": lambda score, size: score,
        "size": lambda score, size: n_features / size,
    }
    function = named[objective] if isinstance(objective, str) else objective

    def fitness(score: float, size: int) -> float:
        value = function(score, size) if size else -math.inf
        if not hasattr(value, "__float__") or math.isnan(value):
            raise ValueError(f"The objective returned {value!r} for score {score} and size {size}.")
        return float(value)

    return fitness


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


class Found(NamedTuple):
    """A packed mask, its row of results, and the generation in which it appeared."""

    mask: np.ndarray
    results: np.ndarray
    generation: int


def best_first(results: np.ndarray) -> np.ndarray:
    """The order of a table of results: by fitness, then the smaller mask, then the earlier row."""
    return np.lexsort((results[:, SIZE], -results[:, FITNESS]))


@dataclass
class Record:
    """The best mask ever, the best of the latest generation, the front, and the history."""

    best: Found
    offspring: Found
    front: list[Found] = field(default_factory=list)
    history: list[list[float]] = field(default_factory=list)

    def add(self, threshold: float, masks: np.ndarray, results: np.ndarray) -> None:
        """Take note of the next generation."""
        generation = len(self.history)
        top = best_first(results)[0]
        self.offspring = Found(masks[top].copy(), results[top], generation)
        if not generation or best_first(np.stack([self.best.results, results[top]]))[0] == 1:
            self.best = self.offspring
        scored = np.flatnonzero(results[:, SIZE])
        means = results[scored].mean(axis=0) if len(scored) else results[top]
        self.history.append([generation, threshold, *self.best.results, *results[top], *means])
        self._extend_front(masks[scored], results[scored], generation)

    def history_table(self) -> pd.DataFrame:
        """A row a generation."""
        whole = dict.fromkeys(["generation", "best_size", "offspring_size"], np.int64)
        return pd.DataFrame(self.history, columns=HISTORY_COLUMNS).astype(whole)

    def front_table(self, n_features: int) -> pd.DataFrame:
        """A row for each mask of the front."""
        rows = [
            (int(results[SIZE]), results[SCORE], born, np.flatnonzero(unpack(mask, n_features)))
            for mask, results, born in self.front
        ]
        return pd.DataFrame(rows, columns=["size", "score", "generation", "columns"])

    def _extend_front(self, masks: np.ndarray, results: np.ndarray, generation: int) -> None:
        """Keep each mask that scores higher than every mask of its size or less."""
        old = len(self.front)
        table = np.concatenate([np.reshape([f.results for f in self.front], (old, 4)), results])
        order = np.lexsort((-table[:, SCORE], table[:, SIZE]))
        scores = table[order, SCORE]
        to_beat = np.maximum.accumulate(np.append(-np.inf, scores))[:-1]
        # A copy, or one mask would keep its whole generation in memory.
        self.front = [
            self.front[at] if at < old else Found(masks[at - old].copy(), table[at], generation)
            for at in order[scores > to_beat].tolist()
        ]


@dataclass(frozen=True)
class Settings:
    """The settings that shape a search's course. `GeneticSelector` describes them."""

    n_features: int
    population_size: int
    elites: int
    crossover_rate: float
    mutation: str
    mutation_rate: float
    mutation_scale: float
    decay: bool
    max_features: int | None
    seed: int


class Search:
    """A population and its record. Call `begin`, or restore a checkpoint, then `step`.

    Attributes
    ----------
    members : the population's rows in the pool, best first.
    results : their fitness, score, accuracy and size.
    """

    members: np.ndarray
    results: np.ndarray
    record: Record

    def __init__(
        self,
        settings: Settings,
        objective: Objective,
        scorer: Callable[[np.ndarray], np.ndarray] | None,
        rankings: np.ndarray | None = None,
    ) -> None:
        self.settings, self.objective = settings, objective
        self.scorer, self.rankings = scorer, rankings
        self.pool = GenePool(settings.population_size + settings.elites, settings.n_features)

    @property
    def generation(self) -> int:
        """The latest generation; the first population is generation 0."""
        return len(self.record.history) - 1

    def begin(self) -> None:
        """Draw and score the first population."""
        settings, rng = self.settings, self._generator(0)
        rows = np.arange(settings.population_size)
        if self.rankings is None:
            for row in range(len(rows)):
                self.pool.put(row, first_genes(rng, settings.n_features))
        else:
            budget = settings.max_features or settings.n_features
            for row, columns in enumerate(starting_columns(self.rankings, len(rows), budget)):
                genes = np.full(settings.n_features, operators.GENE_OFF, dtype=np.float32)
                genes[columns] = operators.GENE_ON
                self.pool.put(row, genes)
        if settings.mutation == "flip":
            self.pool.genes[:] = self.pool.genes >= SETTLED_THRESHOLD  # as Algorithm 2 does
        masks, results = self._evaluate(rng, rows, SETTLED_THRESHOLD)
        first = Found(masks[0], results[0], 0)
        self.record = Record(first, first)
        self.record.add(SETTLED_THRESHOLD, masks, results)
        self._survive(rows, results)

    def step(self) -> None:
        """Breed and score the next generation. An elite keeps the fitness that it had."""
        settings, generation = self.settings, self.generation + 1
        rng = self._generator(generation)
        u = rng.random()
        decays = settings.decay and settings.mutation != "flip"  # no threshold can move a bit
        cut_off = threshold(generation, u) if decays else SETTLED_THRESHOLD
        elites = self.members[: settings.elites]
        parents = self.members[operators.select_by_rank(rng, settings.population_size)]
        children = self.pool.inherit(parents, elites)
        self._vary(rng, children)
        masks, results = self._evaluate(rng, children, cut_off)
        self.record.add(cut_off, masks, results)
        self._survive(
            np.concatenate([children, elites]), np.vstack([results, self.results[: len(elites)]])
        )

    def _generator(self, generation: int) -> np.random.Generator:
        # A stream for each generation, so that a checkpoint needs no generator state.
        seeds = np.random.SeedSequence(self.settings.seed, spawn_key=(generation,))
        return np.random.default_rng(seeds)

    def _vary(self, rng: np.random.Generator, rows: np.ndarray) -> None:
        settings, pool = self.settings, self.pool
        kind, rate = settings.mutation, settings.mutation_rate
        inherited = sizes(pool.settled[rows]) if kind == "swap" else None
        operators.cross_pairs(rng, pool, rows, settings.crossover_rate)
        if inherited is None:
            operators.mutate(rng, pool, rows, kind, rate, settings.mutation_scale)
        else:
            for row, size in zip(rows, inherited, strict=True):
                operators.swap(rng, pool, row, max(size, 1), rate, self.rankings)

    def _evaluate(
        self, rng: np.random.Generator, rows: np.ndarray, cut_off: float
    ) -> tuple[np.ndarray, np.ndarray]:
        if self.settings.max_features is not None:
            operators.enforce_cap(rng, self.pool, rows, self.settings.max_features)
        masks = self.pool.decode(rows, cut_off)
        counts = sizes(masks)
        measures = self.scorer(masks) if self.scorer else np.full((len(rows), 2), np.nan)
        fitness = list(map(self.objective, measures[:, 0].tolist(), counts.tolist()))
        return masks, np.column_stack([fitness, measures, counts])

    def _survive(self, rows: np.ndarray, results: np.ndarray) -> None:
        survivors = best_first(results)[: self.settings.population_size]
        self.members, self.results = rows[survivors], results[survivors]
