"""What a search remembers of the masks that it has scored."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from termsieve.genetic.encoding import unpack

HISTORY_COLUMNS = (
    "generation", "threshold",
    "best_fitness", "best_score", "best_accuracy", "best_size",
    "offspring_fitness", "offspring_score", "offspring_accuracy", "offspring_size",
    "mean_fitness", "mean_score", "mean_accuracy", "mean_size",
)  # fmt: skip

# The columns of a table of results, one row a mask.
FITNESS, SCORE, ACCURACY, SIZE = range(4)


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
