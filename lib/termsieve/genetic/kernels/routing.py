"""Choose, for each mask, whether MaxEnt steps through single rows or through families.

Families are quick on the differences within each, and slow on those between them. So they lose on
small masks, under which all rows look alike, and on some data under any mask. A trial decides. It
counts sweeps on seeded masks of its own, so a mask's route depends on its size and the seed alone.
"""

from functools import cached_property

import numpy as np
from scipy import sparse

from termsieve.genetic.encoding import pack, sizes
from termsieve.genetic.kernels.lanes import LANES
from termsieve.genetic.kernels.population import PopulationTrainer

# Masks are banded by their share of the features. A band's trial is at its lower edge.
BAND_EDGES = (1 / 16, 1 / 8, 1 / 4)


class Router:
    """The trainers for one set of rows. Each is built, and each trial run, when first needed."""

    def __init__(
        self,
        classifier: str,
        train: sparse.csr_array,
        labels: np.ndarray,
        held_out: sparse.csr_array,
        seed: int,
    ) -> None:
        self._problem = classifier, train, labels, held_out, seed
        self._n_features, self._seed = train.shape[1], seed
        # SGD must take the rows one by one, and the SVM's small C leaves families little to gain.
        self._edges = BAND_EDGES if classifier == "maxent" else ()
        self._families_win = {0: False}

    def route(self, masks: np.ndarray) -> list[tuple[PopulationTrainer, np.ndarray]]:
        """Each trainer that has work, with the positions of its packed masks."""
        bands = np.searchsorted(self._edges, sizes(masks) / self._n_features, "right").tolist()
        for band in set(bands) - set(self._families_win):
            self._families_win[band] = self._trial(self._edges[band - 1])
        by_families = np.array([self._families_win[band] for band in bands])
        routes = []
        if not by_families.all():
            routes.append((self._by_rows, np.flatnonzero(~by_families)))
        if by_families.any() and self._by_families:
            routes.append((self._by_families, np.flatnonzero(by_families)))
        return routes

    def _trial(self, share: float) -> bool:
        if self._by_families is None:
            return False
        rng = np.random.default_rng(self._seed)
        masks = np.array([pack(rng.random(self._n_features) < share) for _ in range(LANES)])
        return _sweeps(self._by_families, masks) < _sweeps(self._by_rows, masks)

    @cached_property
    def _by_rows(self) -> PopulationTrainer:
        return PopulationTrainer(*self._problem)

    @cached_property
    def _by_families(self) -> PopulationTrainer | None:
        trainer = PopulationTrainer(*self._problem, seek_families=True)
        return trainer if len(trainer.design.bounds) > 1 else None


def _sweeps(trainer: PopulationTrainer, masks: np.ndarray) -> int:
    block = trainer.new_block()
    block.load(masks)
    trainer.train(block, 0)
    return block.sweeps
