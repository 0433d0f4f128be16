"""Stochastic gradient descent on the hinge loss, step for step as scikit-learn's on sparse rows."""

import numpy as np

from termsieve.solvers.block import PRIVATE
from termsieve.solvers.lanes import any_nonzero, if_less, kernel, load, splat, store
from termsieve.solvers.rows import add_row, dot, prefetch_row, shuffle

COEFFICIENT = 2
STATE_VECTORS = 3

INTERCEPT_RATE = 0.01  # relative to the learning rate; scikit-learn's value for sparse input


@kernel
def train_sgd(
    starts: np.ndarray,
    entries: np.ndarray,
    values: np.ndarray | None,
    scales: np.ndarray,
    weights: np.ndarray,
    state: np.ndarray,
    used: np.ndarray,
    bias_out: np.ndarray,
    signs: np.ndarray,
    copies: np.ndarray,
    learning_rate: float,
    regularisation: float,
    epochs: int,
    seed: int,
) -> int:
    """Make `epochs` passes over `copies`, which lists a repeated row as often as it occurs."""
    order = copies.copy()
    bias, running = splat(0), load(used, 0)
    # Regularisation shrinks every weight at every step. One factor stands in for that.
    shrink = 1.0
    for _ in range(epochs):
        shuffle(order, seed)
        for position in range(len(order)):
            row = prefetch_row(order, position, starts, entries, values, state)
            start, stop, sign, scale = starts[row], starts[row + 1], signs[row], scales[row]
            coefficient = load(state, (row, COEFFICIENT))
            product = dot(entries, values, start, stop, weights) * scale
            product = product + load(state, (row, PRIVATE)) * coefficient
            violated = if_less(1, (product * shrink + bias) * sign, 0, running)
            shrink *= 1 - learning_rate * regularisation
            if any_nonzero(violated):
                step = violated * (sign * learning_rate / shrink)
                add_row(entries, values, start, stop, weights, step * scale)
                store(state, (row, COEFFICIENT), coefficient + step)
                bias = bias + violated * (sign * learning_rate * INTERCEPT_RATE)
    for slot in range(len(weights)):
        for lane in range(weights.shape[1]):
            weights[slot, lane] *= np.float32(shrink)
    store(bias_out, 0, bias)
    return epochs
