"""Paired bootstrap intervals over test documents."""

import numpy as np
from scipy import sparse


class Bootstrap:
    """One set of resamples of the documents, so that all methods face the same ones.

    A document is drawn whole: its copies, one for each of its categories, stay together.
    """

    def __init__(self, n_documents: int, n_resamples: int = 1000, seed: int = 0) -> None:
        # The legacy generator's stream is frozen, so stored intervals hold on any NumPy.
        generator = np.random.RandomState(seed)
        self._times_drawn = np.ones((n_documents, 1 + n_resamples))
        for resample in range(1, 1 + n_resamples):
            drawn = generator.randint(n_documents, size=n_documents)
            self._times_drawn[:, resample] = np.bincount(drawn, minlength=n_documents)

    def totals(self, outcomes: np.ndarray | sparse.csr_array) -> np.ndarray:
        """Sum per-document outcomes: over the real test set in row 0, then over each resample."""
        by_document = sparse.csr_array(outcomes.reshape(outcomes.shape[0], -1), dtype=np.float64)
        return (by_document.T @ self._times_drawn).T.reshape(-1, *outcomes.shape[1:])


def estimate(values: np.ndarray) -> tuple[float, float, float]:
    """A value and its 95% percentile interval, from a measure of `Bootstrap.totals`.

    For a paired comparison, pass the difference of two methods' measures.
    """
    low, high = np.percentile(values[1:], [2.5, 97.5])
    return float(values[0]), float(low), float(high)
