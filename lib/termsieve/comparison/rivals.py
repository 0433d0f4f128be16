"""Two embedded selectors from scikit-learn's parts, in the form in which they do best on text."""

import warnings
from collections.abc import Iterator

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC

from termsieve._estimators import fit_seeded
from termsieve.comparison.splits import Training
from termsieve.filters import rank

L1_COSTS = 0.001 * 2 ** (np.arange(34) / 2)  # up to about 100


def l1(training: Training, sizes: list[int], seed: int) -> Iterator[tuple[int, np.ndarray]]:
    """Weaken an SVM's L1 penalty until k terms have a weight, then keep the k heaviest."""
    copied = training.with_copies()
    weights, waiting = copied.weights(), sorted(sizes)
    for cost in L1_COSTS:
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            model = fit_seeded(LinearSVC(penalty="l1", C=cost, tol=1e-3), weights, copied.y, seed)
        strength = np.abs(model.coef_).sum(axis=0)
        while waiting and (np.count_nonzero(strength) >= waiting[0] or cost == L1_COSTS[-1]):
            yield waiting[0], rank(strength)[: waiting.pop(0)]
        if not waiting:
            return


def rfe(training: Training, sizes: list[int], seed: int) -> Iterator[tuple[int, np.ndarray]]:
    """Recursive feature elimination by an SVM, which drops a quarter of the terms at each step.

    scikit-learn's `RFE` drops a fixed number, which is too slow at first or too coarse at last.
    """
    copied = training.with_copies()
    weights, waiting = copied.weights().tocsc(), sorted(sizes)
    columns = np.arange(weights.shape[1])
    while waiting:
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            model = fit_seeded(LinearSVC(), weights[:, columns], copied.y, seed)
        order, keep = columns[rank(np.square(model.coef_).sum(axis=0))], len(columns) * 3 // 4
        while waiting and waiting[-1] >= keep:
            yield waiting[-1], order[: waiting.pop()]
        columns = np.sort(order[:keep])
