"""Stochastic gradient descent on the hinge loss, step for step as scikit-learn's on sparse rows."""

import numpy as np
from sklearn.linear_model import SGDClassifier

from termsieve._kernels import kernel
from termsieve.genetic.kernels.block import ALPHA, PRIVATE
from termsieve.genetic.kernels.lanes import any_nonzero, if_less, load, splat, store
from termsieve.genetic.kernels.rows import Rows, add_row, dot, prefetch_row, shuffle

STATE_VECTORS = ALPHA + 1

INTERCEPT_RATE = 0.01  # relative to the learning rate; scikit-learn's value for sparse input
_INT32_MAX = 2**31 - 1


def learning_rates(model: SGDClassifier, n_rows: int) -> np.ndarray:
    """The rate of each step, passes × rows, under the schedule "constant" or "optimal"."""
    steps = np.arange(model.max_iter * n_rows).reshape(model.max_iter, n_rows)
    if model.learning_rate == "constant":
        return np.full(steps.shape, model.eta0)
    # Bottou's schedule falls as 1/t, from a first rate that is the size of a typical weight.
    first_rate = np.sqrt(1 / np.sqrt(model.alpha))
    return 1 / (model.alpha * (1 / (first_rate * model.alpha) + steps))


def shuffle_seeds(seed: int, models: int) -> list[int]:
    """The seeds that `SGDClassifier(random_state=seed)` shuffles with, so its refit agrees."""
    own = [seed] if models == 1 else np.random.RandomState(seed).randint(_INT32_MAX, size=models)
    seeds = []
    for model_seed in own:
        stream = np.random.RandomState(model_seed)
        stream.randint(1, _INT32_MAX)
        seeds.append(max(int(stream.randint(_INT32_MAX)), 1))
    return seeds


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
    rates: np.ndarray,
    regularisation: float,
    seed: int,
) -> int:
    """Pass over `order`, which lists a row as often as it occurs, once for each row of `rates`."""
    bias, running = splat(0), load(used, 0)
    # Regularisation shrinks every weight at every step. One factor stands in for that.
    shrink = 1.0
    for epoch in range(len(rates)):
        shuffle(order, seed)
        for position in range(len(order)):
            row = prefetch_row(order, position, rows, state)
            sign, scale, rate = signs[row], scales[row], rates[epoch, position]
            alpha = load(state, (row, ALPHA))
            product = dot(rows, row, weights) * scale
            product = product + load(state, (row, PRIVATE)) * (alpha * sign)
            violated = if_less(1, (product * shrink + bias) * sign, 0, running)
            shrink *= 1 - rate * regularisation
            if any_nonzero(violated):
                step = violated * (rate / shrink)
                add_row(rows, row, weights, step * (sign * scale))
                store(state, (row, ALPHA), alpha + step)
                bias = bias + violated * (sign * rate * INTERCEPT_RATE)
    for slot in range(len(weights)):
        store(weights, slot, load(weights, slot) * shrink)
    for distinct in range(len(signs)):
        store(state, (distinct, ALPHA), load(state, (distinct, ALPHA)) * shrink)
    store(bias_out, 0, bias)
    return len(rates)
