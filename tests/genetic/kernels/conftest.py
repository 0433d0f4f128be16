import numpy as np
import pytest
from scipy import sparse
from sklearn.preprocessing import normalize


def make_problem(kind, n_classes=2, rows=600, columns=700, seed=0):
    """Text-like rows with Zipf's law, repeats, a repeat under another label, and empty rows."""
    rng = np.random.default_rng(seed)
    y = rng.integers(n_classes, size=rows)
    rates = 0.6 / np.arange(1, columns + 1) ** 0.9 * rng.lognormal(0, 0.8, (n_classes, columns))
    X = (rng.random((rows, columns)) < rates[y]).astype(float)
    if kind == "counts":
        X *= rng.integers(1, 4, X.shape)
    elif kind == "signed":
        X *= rng.normal(0.5, 0.5, X.shape)
    elif kind == "unit rows":
        X = normalize(X)
    X[10:20], y[10:20] = X[:10], y[:10]
    X[20], y[20] = X[0], (y[0] + 1) % n_classes
    X[[21, -1]] = 0
    return sparse.csr_array(X[: rows // 2]), y[: rows // 2], sparse.csr_array(X[rows // 2 :])


@pytest.fixture
def problem():
    return make_problem
