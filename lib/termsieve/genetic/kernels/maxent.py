"""Logistic regression, by coordinate descent on its dual (Yu, Huang and Lin 2011).

A row's coefficient is α = C·σ(θ). In terms of the logit θ the dual's gradient is the margin plus θ,
so one Newton step in θ takes one exponential and no logarithm, and α cannot leave (0, C).
"""

from typing import Any

import numpy as np

from termsieve.genetic.kernels.block import ALPHA, NORM, PRIVATE
from termsieve.genetic.kernels.lanes import (
    any_nonzero,
    if_less,
    inlined,
    kernel,
    load,
    low_bits_as_exponent,
    splat,
    store,
)
from termsieve.genetic.kernels.rows import Rows, add_row, dot, prefetch_row, shuffle

LOGIT, LAST_STEP = ALPHA + 1, ALPHA + 2
STATE_VECTORS = LAST_STEP + 1

OVERSHOOT, MOMENTUM = 0.6, 0.4
ACCELERATED_SWEEPS = 100


@inlined
def _sigmoid_denominator(logit: Any) -> Any:
    """1 + exp(−logit), to single precision, with no call to a maths library."""
    power = logit * -1.4426950408889634
    power = if_less(power, 60, power, 60)
    power = if_less(-60, power, power, -60)
    # Adding 1.5 · 2²³ rounds to a whole number, which lands in the last bits with its bias of 127.
    shifted = power + 12583039.0
    x = power - (shifted - 12583039.0)
    square = x * x
    high = (x * 1.3400432e-3 + 9.6760367e-3) * square + (x * 5.5503272e-2 + 2.4022107e-1)
    two_to_x = high * square + (x * 6.9314719e-1 + 1.0000001)
    return two_to_x * low_bits_as_exponent(shifted) + 1


@kernel
def train(
    rows: Rows,
    scales: np.ndarray,
    weights: np.ndarray,
    state: np.ndarray,
    used: np.ndarray,
    bias_out: np.ndarray,
    signs: np.ndarray,
    costs: np.ndarray,
    tolerance: float,
    max_sweeps: int,
    seed: int,
) -> int:
    """Train every lane until liblinear's stopping rule holds for it. Returns the sweeps made."""
    order = np.arange(len(signs)).astype(np.int32)
    for row in range(len(order)):
        # The longer a row, the smaller the coefficient that it needs.
        norm = load(state, (row, NORM)) * costs[row]
        store(state, (row, LOGIT), -3 * norm / (norm + 8))
    bias, running = splat(0), load(used, 0)
    sweeps = 0
    while sweeps < max_sweeps and any_nonzero(running):
        seed = shuffle(order, seed)
        boost = 1.0 if 0 < sweeps < ACCELERATED_SWEEPS else 0.0
        largest = splat(1 if sweeps == 0 else 0)
        for position in range(len(order)):
            row = prefetch_row(order, position, rows, state)
            sign, scale = signs[row], scales[row]
            alpha, logit = load(state, (row, ALPHA)), load(state, (row, LOGIT))
            norm = load(state, (row, NORM)) + 1
            # Before a row's first visit its logit is a guess, and the weights do not yet hold it.
            guess = costs[row] / _sigmoid_denominator(logit) if sweeps == 0 else alpha
            curvature = norm * (guess - guess * guess * (1 / costs[row]))
            inverse = 1 / (curvature + 1)
            share = (1 - inverse) * (1 - inverse)
            rate = (share * (OVERSHOOT * boost) + 1) * inverse
            carried = share * (MOMENTUM * boost) * load(state, (row, LAST_STEP))
            known = (
                load(state, (row, PRIVATE)) * alpha + norm * (guess - alpha) + logit + bias * sign
            )

            gradient = dot(rows, row, weights) * (sign * scale) + known
            step = carried - gradient * rate
            step = if_less(step, 1, step, 1)
            step = if_less(-1, step, step, -1)
            logit = logit + step * running
            updated = costs[row] / _sigmoid_denominator(logit)
            change = (updated - alpha) * sign
            add_row(rows, row, weights, change * scale)
            bias = bias + change
            store(state, (row, ALPHA), updated)
            store(state, (row, LOGIT), logit)
            store(state, (row, LAST_STEP), step)
            square = gradient * gradient
            largest = if_less(largest, square, square, largest)
        running = if_less(largest, tolerance * tolerance, 0, running)
        sweeps += 1
    store(bias_out, 0, bias)
    return sweeps
