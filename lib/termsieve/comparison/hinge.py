"""The linear SVM that SMO and libsvm solve, by a route that suits sparse text.

The dual problem is: minimise ½‖Σ αᵢyᵢxᵢ‖² − Σ αᵢ with 0 ≤ αᵢ ≤ C and Σ αᵢyᵢ = 0. SMO keeps the
last constraint by moving two α at a time, and pays for a row of the kernel matrix at each step.
Here one α moves at a time, for the price of one sparse row, and an augmented Lagrangian enforces
the constraint. Its multiplier is the intercept, which therefore carries no penalty.
"""

import numpy as np
from numba import njit
from scipy import sparse

MOST_SWEEPS = 200_000


def fit_hinge(
    X: sparse.csr_array, rows: np.ndarray, signs: np.ndarray, C: float, tolerance: float
) -> tuple[np.ndarray, float, bool]:
    """Weights, intercept and whether they converged, on the given rows with labels ±1."""
    part = X[rows]
    # Unsigned indices spare the kernel a test for negative ones.
    indices, indptr = part.indices.astype(np.uint32), part.indptr.astype(np.uint64)
    weights, converged = _descend(part.data, indices, indptr, signs, X.shape[1], C, tolerance)
    # Given the weights, the loss is least between these two kinks; libsvm too takes the middle.
    kinks = np.sort(signs - part @ weights)
    n_positive = int((signs > 0).sum())
    return weights, float(kinks[n_positive - 1 : n_positive + 1].mean()), converged


@njit(cache=True, nogil=True)
def _descend(
    data: np.ndarray,
    indices: np.ndarray,
    indptr: np.ndarray,
    signs: np.ndarray,
    n_columns: int,
    C: float,
    tolerance: float,
) -> tuple[np.ndarray, bool]:
    n_rows = len(signs)
    weights, alpha, curvature = np.zeros(n_columns), np.zeros(n_rows), np.zeros(n_rows)
    for row in range(n_rows):
        for entry in range(indptr[row], indptr[row + 1]):
            curvature[row] += data[entry] * data[entry]
    penalty = 0.1 * curvature.mean() + 1e-3
    intercept = imbalance = 0.0
    order, n_active, state = np.arange(n_rows), n_rows, 1
    slack, next_check = np.inf, 0.5

    for _ in range(MOST_SWEEPS):
        # A generator of its own gives the same order, and so the same bits, on every machine.
        for place in range(n_active - 1, 0, -1):
            state = (state * 1664525 + 1013904223) & 0xFFFFFFFF
            other = (state * (place + 1)) >> 32
            order[place], order[other] = order[other], order[place]
        saw_all, worst, place = n_active == n_rows, 0.0, 0
        while place < n_active:
            row = order[place]
            output = 0.0
            for entry in range(indptr[row], indptr[row + 1]):
                output += weights[indices[entry]] * data[entry]
            gradient = signs[row] * (output + intercept + penalty * imbalance) - 1
            at_rest = (alpha[row] == 0 and gradient >= 0) or (alpha[row] == C and gradient <= 0)
            if at_rest and abs(gradient) > slack:
                n_active -= 1  # firmly at a bound: set aside until the next check
                order[place], order[n_active] = order[n_active], row
                continue
            place += 1
            if not at_rest:
                worst = max(worst, abs(gradient))
                moved = min(max(alpha[row] - gradient / (curvature[row] + penalty), 0.0), C)
                step = (moved - alpha[row]) * signs[row]
                alpha[row] = moved
                imbalance += step
                for entry in range(indptr[row], indptr[row + 1]):
                    weights[indices[entry]] += step * data[entry]
        intercept += penalty * imbalance
        slack = worst = max(worst, abs(imbalance))
        if worst <= tolerance and saw_all:
            return weights, True
        if worst <= next_check:
            n_active, next_check = n_rows, max(worst / 4, tolerance)
    return weights, False
