"""The linear SVM that SMO and libsvm solve, by a route that suits sparse text.

The dual problem is: minimise ½‖Σ αᵢyᵢxᵢ‖² − Σ αᵢ with 0 ≤ αᵢ ≤ C and Σ αᵢyᵢ = 0. SMO keeps the
last constraint by moving two α at a time, and pays for a row of the kernel matrix at each step.
Here one α moves at a time, for the price of one sparse row, and an augmented Lagrangian enforces
the constraint. Its multiplier is the intercept, which therefore carries no penalty.
"""

import numpy as np
from scipy import sparse

from termsieve._kernels import kernel

MOST_SWEEPS = 200_000
# The constraint's penalty, as a share of the mean squared row length, plus a floor for empty rows.
# It changes the number of sweeps, and not the optimum.
PENALTY_SHARE, PENALTY_FLOOR = 0.1, 1e-3
# All rows are visited again when the worst gradient is down to this, and then to each quarter.
FIRST_CHECK, CHECK_FACTOR = 0.5, 4
MULTIPLIER, INCREMENT = 1664525, 1013904223  # the 32-bit generator of Numerical Recipes


def fit_hinge(
    X: sparse.csr_array, rows: np.ndarray, signs: np.ndarray, C: float, tolerance: float
) -> tuple[np.ndarray, float, bool]:
    """Weights, intercept and whether they converged, on the given rows with labels ±1."""
    part = X[rows]
    # Unsigned indices spare the kernel a test for negative ones.
    indices, indptr = part.indices.astype(np.uint32), part.indptr.astype(np.uint64)
    weights, order = np.zeros(X.shape[1]), np.arange(len(signs))
    work = order, np.zeros(len(signs)), np.zeros(len(signs))
    converged = _descend(part.data, indices, indptr, signs, weights, *work, C, tolerance)
    # Given the weights, the loss is least between these two kinks; libsvm too takes the middle.
    kinks = np.sort(signs - part @ weights)
    n_positive = int((signs > 0).sum())
    return weights, float(kinks[n_positive - 1 : n_positive + 1].mean()), converged


@kernel
def _descend(
    data: np.ndarray,
    indices: np.ndarray,
    indptr: np.ndarray,
    signs: np.ndarray,
    weights: np.ndarray,
    order: np.ndarray,
    alpha: np.ndarray,
    curvature: np.ndarray,
    C: float,
    tolerance: float,
) -> bool:
    """Fill `weights`, `alpha` and `curvature`, given as zeros. Returns whether it converged."""
    n_rows, total_curvature = len(signs), 0.0
    for row in range(n_rows):
        for entry in range(indptr[row], indptr[row + 1]):
            curvature[row] += data[entry] * data[entry]
        total_curvature += curvature[row]
    penalty = PENALTY_SHARE * (total_curvature / n_rows) + PENALTY_FLOOR
    intercept = imbalance = 0.0
    n_active, state = n_rows, 1
    slack, next_check = np.inf, FIRST_CHECK

    for _ in range(MOST_SWEEPS):
        # A generator of its own gives the same order, and so the same bits, on every machine.
        for place in range(n_active - 1, 0, -1):
            state = (state * MULTIPLIER + INCREMENT) & 0xFFFFFFFF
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
            return True
        if worst <= next_check:
            n_active, next_check = n_rows, max(worst / CHECK_FACTOR, tolerance)
    return False
