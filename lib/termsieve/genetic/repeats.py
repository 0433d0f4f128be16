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
    """Run a genetic search once for each seed.

    The runs go through joblib, so they use all cores, or a Dask cluster inside
    `joblib.parallel_config(backend="dask")`.

    Parameters
    ----------
    selector : GeneticSelector
        The settings. A checkpoint `run.npz` becomes `run-seed0.npz`, `run-seed1.npz` and so on.
    X : array or sparse matrix
        Documents × features.
    y : array
        One label a row.
    seeds : int or iterable of int, default=5
        The seeds. A number n stands for 0 to n − 1.
    n_jobs : int, default=-1
        How many searches run at once. It never changes the results.

    Returns
    -------
    list of GeneticSelector
        A fitted copy of `selector` for each seed.

    Examples
    --------
    >>> import numpy as np
    >>> from termsieve.genetic import GeneticSelector, repeat_search
    >>> X = (np.random.RandomState(0).rand(400, 10) < 0.3).astype(float)
    >>> selector = GeneticSelector(max_features=1, objective="f1", mutation="swap", generations=5)
    >>> runs = repeat_search(selector, X, X[:, 7], seeds=3, n_jobs=1)
    >>> [run.get_support(indices=True).tolist() for run in runs]
    [[7], [7], [7]]
    """
    copies = []
    for seed in range(seeds) if isinstance(seeds, int | np.integer) else seeds:
        copy = clone(selector).set_params(random_state=seed, n_jobs=1)
        if selector.checkpoint is not None:
            path = Path(selector.checkpoint)
            copy.set_params(checkpoint=path.with_stem(f"{path.stem}-seed{seed}"))
        copies.append(copy)
    return Parallel(n_jobs)(delayed(copy.fit)(X, y) for copy in copies)
