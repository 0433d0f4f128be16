"""Fit a scikit-learn estimator so that the same seed gives the same model anywhere."""

from contextlib import nullcontext
from threading import RLock
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import clone

# liblinear and libsvm draw from one generator a process, so threads must take turns.
_SHARED_GENERATOR = RLock()


def fit_seeded(estimator: Any, X: Any, y: Any, seed: int) -> Any:
    """Fit a clone of `estimator`, with each of its unset seeds set to `seed`."""
    model = clone(estimator)
    parameters = model.get_params()
    unseeded = [
        name
        for name, value in parameters.items()
        if name.rpartition("__")[2] == "random_state" and value is None
    ]
    if unseeded:
        model.set_params(**dict.fromkeys(unseeded, seed))
    # Our own estimators come back here for each of their fits.
    waits = not type(model).__module__.startswith("termsieve.") and any(
        map(_uses_shared_generator, [model, *parameters.values()])
    )
    with _SHARED_GENERATOR if waits else nullcontext():
        return model.fit(with_small_indices(X), y)


def with_small_indices(X: Any) -> Any:
    """A sparse matrix by rows with 32-bit indices, which liblinear needs; all else as it is."""
    if not sparse.issparse(X):
        return X
    rows = sparse.csr_array(X)
    rows.indices, rows.indptr = sparse.safely_cast_index_arrays(rows, np.int32)
    return rows


def _uses_shared_generator(part: Any) -> bool:
    is_svm = any(kind.__module__.startswith("sklearn.svm") for kind in type(part).__mro__)
    return is_svm or (isinstance(part, str) and part == "liblinear")
