import numpy as np
import pytest
from scipy import sparse


@pytest.fixture
def planted():
    """Binary noise, in which each of the first `signals` columns leans towards one class."""

    def make(rows=200, columns=150, n_classes=2, signals=6, seed=0):
        rng = np.random.RandomState(seed)  # its stream is frozen, as the saved checkpoint needs
        y = rng.randint(n_classes, size=rows)
        rates = np.full((rows, columns), 0.1)
        rates[:, :signals] = np.where(np.arange(signals) % n_classes == y[:, None], 0.7, 0.15)
        return sparse.csr_array((rng.rand(rows, columns) < rates).astype(float)), y

    return make


@pytest.fixture
def assert_same_search():
    def check(found, expected):
        assert found.history_.equals(expected.history_)
        assert np.array_equal(found.support_, expected.support_)
        assert np.array_equal(found.offspring_support_, expected.offspring_support_)
        assert found.front_.map(_plain).equals(expected.front_.map(_plain))
        for name in ("fitness_", "score_", "best_generation_", "stop_reason_"):
            assert getattr(found, name) == getattr(expected, name)

    return check


def _plain(cell):
    return np.asarray(cell).tolist()
