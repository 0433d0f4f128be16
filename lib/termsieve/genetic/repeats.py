"""Independent searches, side by side."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from sklearn.base import clone

from termsieve.genetic.wrapper import GeneticSelector


def repeat_search(
    selector: GeneticSelector,
    X: Any,
    y: Any,
    seeds: int | Iterable[int] = 5,
    n_jobs: int | None = -1,
) -> list[GeneticSelector]:
    """A fitted copy of `selector` for each seed; a number n stands for the seeds 0 to n − 1.

    The runs go through joblib, so they use all cores, or a Dask cluster inside
    `joblib.parallel_config(backend="dask")`. A checkpoint `run.npz` becomes `run-seed0.npz`, ...
    """
    copies = []
    for seed in range(seeds) if isinstance(seeds, int | np.integer) else seeds:
        copy = clone(selector).set_params(random_state=seed, n_jobs=1)
        if selector.checkpoint is not None:
            path = Path(selector.checkpoint)
            copy.set_params(checkpoint=path.with_stem(f"{path.stem}-seed{seed}"))
        copies.append(copy)
    return Parallel(n_jobs)(delayed(copy.fit)(X, y) for copy in copies)
