"""Logistic regression, by coordinate descent on its dual (Yu, Huang and Lin 2011).

A row's coefficient is α = C·σ(θ). In terms of the logit θ the dual's gradient is the margin plus θ,
so one Newton step in θ takes one exponential and no logarithm, and α cannot leave (0, C).
"""

from typing import Any

import numpy as np

from termsieve.genetic.kernels.block import NORM, PRIVATE
from termsieve.genetic.kernels.family_rows import (
    DIAGONAL,
    SPARE,
    VALUES,
    FamilyRows,
    add_members,
    decide_members,
    members_of,
    solve_members,
)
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

ALPHA, LOGIT, LAST_STEP = 2, 3, 4
STATE_VECTORS = 5

# Overshoot and momentum. Families take away the slowest directions, so less of both is best.
WITHOUT_FAMILIES, WITH_FAMILIES = (0.6, 0.4), (0.4, 0.3)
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


@inlined
def _solve_family(
    family_rows: FamilyRows, core: int, state: np.ndarray, signs: np.ndarray, costs: np.ndarray,
    first_sweep: bool,
) -> Any:  # fmt: skip
    """Newton's system for all members at once. Returns their largest squared gradient.

    `VALUES` comes with the members' decision values, and leaves with the solution. `SPARE` leaves
    with the slope of each α in its logit.
    """
    first, size, gram = members_of(family_rows, core)
    _, _, grams, scratch = family_rows
    for i in range(size):
        row = np.uint64(first + i)
        guess = alpha = load(state, (row, ALPHA))
        if first_sweep:
            guess = costs[row] / _sigmoid_denominator(load(state, (row, LOGIT)))
            for j in range(size):
                unheld = load(grams, gram + i * size + j) * (guess - alpha) * signs[row]
                store(scratch, VALUES + j, load(scratch, VALUES + j) + unheld)
        slope = guess - guess * guess * (1 / costs[row])
        slope = if_less(1e-12, slope, slope, 1e-12)
        store(scratch, SPARE + i, slope)
        store(scratch, DIAGONAL + i, 1 / slope)
    largest = splat(0)
    for i in range(size):
        row = np.uint64(first + i)
        known = load(state, (row, PRIVATE)) * load(state, (row, ALPHA)) + load(state, (row, LOGIT))
        gradient = load(scratch, VALUES + i) + known * signs[row]
        store(scratch, VALUES + i, gradient)
        largest = if_less(largest, gradient * gradient, gradient * gradient, largest)
    solve_members(family_rows, core)
    return largest


@inlined
def _step_family(
    family_rows: FamilyRows, core: int, state: np.ndarray, signs: np.ndarray, costs: np.ndarray,
    running: Any, overshoot: float, momentum: float,
) -> None:  # fmt: skip
    """Move the logits by what `_solve_family` left. `VALUES` leaves with α's signed changes."""
    first, size, _ = members_of(family_rows, core)
    scratch = family_rows[3]
    curvature = splat(0)
    for i in range(size):
        norm = load(state, (np.uint64(first + i), NORM)) + 1
        curvature = curvature + norm * load(scratch, SPARE + i)
    share = 1 - 1 / (curvature + 1)
    rate, kept = share * share * overshoot + 1, share * share * momentum
    longest = splat(1)
    for i in range(size):
        row = np.uint64(first + i)
        newton = load(scratch, VALUES + i) / load(scratch, SPARE + i) * signs[row]
        step = kept * load(state, (row, LAST_STEP)) - newton * rate
        store(scratch, SPARE + i, step)
        longest = if_less(longest, step, step, longest)
        longest = if_less(longest, 0 - step, 0 - step, longest)
    # The members' steps offset each other, so they are shortened together.
    shorten = running / longest
    for i in range(size):
        row = np.uint64(first + i)
        step = load(scratch, SPARE + i) * shorten
        logit = load(state, (row, LOGIT)) + step
        updated = costs[row] / _sigmoid_denominator(logit)
        store(scratch, VALUES + i, (updated - load(state, (row, ALPHA))) * signs[row])
        store(state, (row, ALPHA), updated)
        store(state, (row, LOGIT), logit)
        store(state, (row, LAST_STEP), step)


@kernel
def train_maxent(
    rows: Rows,
    scales: np.ndarray,
    weights: np.ndarray,
    state: np.ndarray,
    used: np.ndarray,
    bias_out: np.ndarray,
    signs: np.ndarray,
    family_rows: FamilyRows | None,
    visits: np.ndarray,
    costs: np.ndarray,
    tolerance: float,
    max_sweeps: int,
    seed: int,
) -> int:
    """Train every lane until liblinear's stopping rule holds for it. Returns the sweeps made."""
    order = visits.copy()
    overshoot, momentum = WITHOUT_FAMILIES if family_rows is None else WITH_FAMILIES
    for row in range(len(signs)):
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
            if family_rows is not None and row >= len(signs):
                decide_members(rows, family_rows, row, scales, weights, bias)
                square = _solve_family(family_rows, row, state, signs, costs, sweeps == 0)
                _step_family(
                    family_rows, row, state, signs, costs, running, overshoot * boost,
                    momentum * boost,
                )  # fmt: skip
                bias = bias + add_members(rows, family_rows, row, scales, weights)
                largest = if_less(largest, square, square, largest)
                continue
            sign, scale = signs[row], scales[row]
            alpha, logit = load(state, (row, ALPHA)), load(state, (row, LOGIT))
            norm = load(state, (row, NORM)) + 1
            # Before a row's first visit its logit is a guess, and the weights do not yet hold it.
            guess = costs[row] / _sigmoid_denominator(logit) if sweeps == 0 else alpha
            curvature = norm * (guess - guess * guess * (1 / costs[row]))
            inverse = 1 / (curvature + 1)
            share = (1 - inverse) * (1 - inverse)
            rate = (share * (overshoot * boost) + 1) * inverse
            carried = share * (momentum * boost) * load(state, (row, LAST_STEP))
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
