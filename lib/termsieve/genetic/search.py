"""The loop of Çatak's Algorithms 1 and 2, one generation at a time."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from termsieve.genetic import operators
from termsieve.genetic.encoding import SETTLED_THRESHOLD, first_genes, sizes, threshold
from termsieve.genetic.objective import Objective
from termsieve.genetic.pool import GenePool
from termsieve.genetic.record import Found, Record, best_first
from termsieve.genetic.start import starting_columns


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
