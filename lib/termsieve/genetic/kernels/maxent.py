"""Logistic regression, by coordinate descent on its dual (Yu, Huang and Lin 2011).

A row's coefficient is α = C·σ(θ). In terms of the logit θ the dual's gradient is the margin plus θ,
so one Newton step in θ takes one exponential and no logarithm, and α cannot leave (0, C).
"""

import math
from typing import Any

import numpy as np

from termsieve._kernels import inlined, kernel
from termsieve.genetic.kernels.block import ALPHA, NORM, PRIVATE
from termsieve.genetic.kernels.lanes import (
    MANTISSA_BITS,
    any_nonzero,
    if_less,
    load,
    low_bits_as_exponent,
    splat,
    store,
)
from termsieve.genetic.kernels.rows import Rows, add_row, dot, prefetch_row, shuffle

LOGIT, LAST_STEP = ALPHA + 1, ALPHA + 2
STATE_VECTORS = LAST_STEP + 1

# Plain steps creep along the difference of rows that are nearly alike, so a step overshoots and
# keeps a part of the last one. These values, and those of the first guess, were found by trial:
# they change the number of sweeps, and not the optimum.
OVERSHOOT, MOMENTUM = 0.6, 0.4
ACCELERATED_SWEEPS = 100  # plain steps follow, in case the longer ones have not settled
# A row's first logit falls from 0 towards the lowest, and is halfway there at this C · ‖x‖².
LOWEST_FIRST_LOGIT, HALFWAY_NORM = -3, 8
LONGEST_STEP = 1  # Newton's step can fly off where the sigmoid is flat
# Rounding moves the gradient of a row with many thousands of entries by more than the tolerance.
# Past this length, a row's tolerance grows in proportion, or its lane might never stop.
LONG_ROW = 2500

LOG2_E = math.log2(math.e)
LARGEST_POWER = 60  # 2⁶⁰ and its inverse are far from the ends of single precision
EXPONENT_BIAS = 127
# Adding this rounds a number to a whole one, which lands in the last bits as a biased exponent.
ROUNDER = 1.5 * 2**MANTISSA_BITS + EXPONENT_BIAS
# The coefficients of 1, x, ..., x⁵ in a polynomial that is 2ˣ to single precision for |x| ≤ ½.
C0, C1, C2, C3, C4, C5 = 1.0000001, 0.69314719, 0.24022107, 5.5503272e-2, 9.6760367e-3, 1.3400432e-3


def strictness_of(lengths: np.ndarray) -> np.ndarray:
    """The factor on each row's squared gradient in the stopping rule, by its number of entries."""
    return (np.maximum(lengths / LONG_ROW, 1) ** -2).astype(np.float32)


@inlined
def _sigmoid_denominator(logit: Any) -> Any:
    """1 + exp(−logit), to single precision, with no call to a maths library."""
    power = logit * -LOG2_E
    power = if_less(power, LARGEST_POWER, power, LARGEST_POWER)
    power = if_less(-LARGEST_POWER, power, power, -LARGEST_POWER)
    shifted = power + ROUNDER
    x = power - (shifted - ROUNDER)
    square = x * x
    high = (x * C5 + C4) * square + (x * C3 + C2)
    two_to_x = high * square + (x * C1 + C0)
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
    order: np.ndarray,
    costs: np.ndarray,
    strictness: np.ndarray,
    tolerance: float,
    max_sweeps: int,
    seed: int,
) -> int:
    """Train every lane until liblinear's stopping rule holds for it. Returns the sweeps made."""
    for row in range(len(order)):
        # The longer a row, the smaller the coefficient that it needs.
        norm = load(state, (row, NORM)) * costs[row]
        store(state, (row, LOGIT), LOWEST_FIRST_LOGIT * norm / (norm + HALFWAY_NORM))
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
            step = if_less(step, LONGEST_STEP, step, LONGEST_STEP)
            step = if_less(-LONGEST_STEP, step, step, -LONGEST_STEP)
            logit = logit + step * running
            updated = costs[row] / _sigmoid_denominator(logit)
            change = (updated - alpha) * sign
            add_row(rows, row, weights, change * scale)
            bias = bias + change
            store(state, (row, ALPHA), updated)
            store(state, (row, LOGIT), logit)
            store(state, (row, LAST_STEP), step)
            square = gradient * gradient * strictness[row]
            largest = if_less(largest, square, square, largest)
        running = if_less(largest, tolerance * tolerance, 0, running)
        sweeps += 1
    store(bias_out, 0, bias)
    return sweeps
