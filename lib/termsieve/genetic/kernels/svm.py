"""The linear SVM with the squared hinge, by coordinate descent on its dual (Hsieh et al. 2008)."""

import numpy as np

from termsieve._kernels import kernel
from termsieve.genetic.kernels.block import ALPHA, NORM, PRIVATE
from termsieve.genetic.kernels.lanes import any_nonzero, if_less, load, splat, store
from termsieve.genetic.kernels.rows import Rows, add_row, dot, prefetch_row, shuffle

STATE_VECTORS = ALPHA + 1

# A long row shares most of its curvature with its near-duplicates, and plain steps creep along
# their difference. Overshooting by any factor below 2 still lowers the dual.
OVERSHOOT = 0.8


@kernel
def train(
    rows: Rows,
    scales: np.ndarray,
    weights: np.ndarray,
    state: np.ndarray,
    used: np.ndarray,
    bias_out: np.ndarray,
    signs: np.ndarray,
    order: np.ndarray,
    costs: np.ndarray,
    tolerance: float,
    max_sweeps: int,
    seed: int,
) -> int:
    """Train every lane until liblinear's stopping rule holds for it. Returns the sweeps made."""
    bias, running = splat(0), load(used, 0)
    sweeps = 0
    while sweeps < max_sweeps and any_nonzero(running):
        seed = shuffle(order, seed)
        highest, lowest = splat(0), splat(0)
        for position in range(len(order)):
            row = prefetch_row(order, position, rows, state)
            sign, scale = signs[row], scales[row]
            alpha, norm = load(state, (row, ALPHA)), load(state, (row, NORM)) + 1
            ridge = np.float32(0.5) / costs[row]
            inverse = 1 / (norm + ridge)
            share = norm * inverse
            rate = (share * share * OVERSHOOT + 1) * inverse * running
            known = (load(state, (row, PRIVATE)) + ridge) * alpha - 1 + bias * sign

            gradient = dot(rows, row, weights) * (sign * scale) + known
            step = gradient * rate
            step = if_less(step, alpha, step, alpha)
            if any_nonzero(step):
                add_row(rows, row, weights, step * (-sign * scale))
                store(state, (row, ALPHA), alpha - step)
                bias = bias - step * sign
            projected = if_less(0, alpha, gradient, 0)
            highest = if_less(highest, projected, projected, highest)
            lowest = if_less(gradient, lowest, gradient, lowest)
        running = if_less(tolerance, highest - lowest, running, 0)
        sweeps += 1
    store(bias_out, 0, bias)
    return sweeps
