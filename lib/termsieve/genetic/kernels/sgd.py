"""Stochastic gradient descent on the hinge loss, step for step as scikit-learn's on sparse rows."""

import numpy as np

from termsieve.genetic.kernels.block import PRIVATE
from termsieve.genetic.kernels.lanes import any_nonzero, if_less, kernel, load, splat, store
from termsieve.genetic.kernels.rows import Rows, add_row, dot, prefetch_row, shuffle

COEFFICIENT = 2
STATE_VECTORS = 3

INTERCEPT_RATE = 0.01  # relative to the learning rate; scikit-learn's value for sparse input


@kernel
def train_sgd(
    rows: Rows,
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
            row = prefetch_row(order, position, rows, state)
            sign, scale = signs[row], scales[row]
            coefficient = load(state, (row, COEFFICIENT))
            product = dot(rows, row, weights) * scale
            product = product + load(state, (row, PRIVATE)) * coefficient
            violated = if_less(1, (product * shrink + bias) * sign, 0, running)
            shrink *= 1 - learning_rate * regularisation
            if any_nonzero(violated):
                step = violated * (sign * learning_rate / shrink)
                add_row(rows, row, weights, step * scale)
                store(state, (row, COEFFICIENT), coefficient + step)
                bias = bias + violated * (sign * learning_rate * INTERCEPT_RATE)
    for slot in range(len(weights)):
        store(weights, slot, load(weights, slot) * shrink)
    store(bias_out, 0, bias)
    return epochs
