"""The two inner loops of every solver: a row times the weights, and adding a row to them.

A block keeps, for each row, a list of steps. A step holds one entry for each group of eight lanes:
the slot of a column's eight weights, shifted left by a byte, and in that byte the lanes whose mask
has the column. Each group thus visits only the columns that one of its own masks uses, and the
groups' sums run side by side, which hides the latency of an addition.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic

from termsieve.solvers.lanes import (
    FLOAT,
    GROUP,
    GROUPS,
    INT,
    LANES,
    VECTOR,
    kernel,
    lanes,
    prefetch,
    repeat,
)

_EIGHT, _EIGHT_BITS = ir.VectorType(FLOAT, GROUP), ir.VectorType(INT, GROUP)
_INDEX = ir.IntType(64)

inlined = njit(inline="always")


class _Row:
    """IR for the steps of one row, from the arguments (entries, values, start, stop, weights)."""

    def __init__(self, context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        def data(position: int) -> Any:
            kind = signature.args[position]
            if kind == types.none:
                return None
            return context.make_array(kind)(context, builder, arguments[position]).data

        self.builder = builder
        self.entries, self.values, self.weights = data(0), data(1), data(4)
        self.bounds = [
            context.cast(builder, arguments[at], signature.args[at], types.int64) for at in (2, 3)
        ]
        on = [-(byte >> lane & 1) for byte in range(256) for lane in range(GROUP)]
        table = ir.ArrayType(INT, len(on))(on)
        self.table = context.insert_unique_const(builder.module, "lanes_of_byte", table)
        self.table.align = 64

    def steps(self) -> Any:
        return cgutils.for_range(self.builder, self.bounds[1], start=self.bounds[0])

    def _item(self, array: Any, step: Any, group: int) -> Any:
        position = self.builder.add(self.builder.mul(step, _INDEX(GROUPS)), _INDEX(group))
        return self.builder.load(self.builder.gep(array, [position]))

    def entry(self, step: Any, group: int) -> Any:
        return self.builder.zext(self._item(self.entries, step, group), _INDEX)

    def slot(self, entry: Any) -> Any:
        slots = self.builder.bitcast(self.weights, _EIGHT.as_pointer())
        return self.builder.gep(slots, [self.builder.lshr(entry, _INDEX(8))])

    def times_value(self, eight: Any, step: Any, group: int) -> Any:
        if self.values is None:
            return eight
        value = self._item(self.values, step, group)
        return self.builder.fmul(eight, repeat(self.builder, value, GROUP))

    def masked(self, eight: Any, entry: Any) -> Any:
        builder = self.builder
        table = builder.bitcast(self.table, _EIGHT_BITS.as_pointer())
        mask = builder.load(builder.gep(table, [builder.and_(entry, _INDEX(255))]))
        return builder.bitcast(builder.and_(builder.bitcast(eight, _EIGHT_BITS), mask), _EIGHT)

    def total(self, term: Any) -> Any:
        """The sum of `term(step, group)` over the steps, as one vector of all lanes."""
        builder = self.builder
        sums = [cgutils.alloca_once_value(builder, _EIGHT(None)) for _ in range(GROUPS)]
        with self.steps() as loop:
            for group, so_far in enumerate(sums):
                builder.store(builder.fadd(builder.load(so_far), term(loop.index, group)), so_far)
        parts = [builder.load(so_far) for so_far in sums]
        while len(parts) > 1:
            both = _lane_numbers(0, 2 * parts[0].type.count)
            parts = [
                builder.shuffle_vector(*parts[at : at + 2], both) for at in range(0, len(parts), 2)
            ]
        return parts[0]


def _lane_numbers(first: int, count: int) -> Any:
    return ir.VectorType(INT, count)(list(range(first, first + count)))


@intrinsic
def dot(_: Any, entries: Any, values: Any, start: Any, stop: Any, weights: Any) -> Any:
    """Each lane's weights times the row. A weight outside a lane's mask is always zero."""

    def generate(*call: Any) -> Any:
        row = _Row(*call)

        def term(step: Any, group: int) -> Any:
            eight = row.builder.load(row.slot(row.entry(step, group)), align=4)
            return row.times_value(eight, step, group)

        return row.total(term)

    return lanes(entries, values, start, stop, weights), generate


@intrinsic
def squared_norm(_: Any, entries: Any, values: Any, start: Any, stop: Any, weights: Any) -> Any:
    """The squared length of the row under each lane's mask."""

    def generate(*call: Any) -> Any:
        row = _Row(*call)

        def term(step: Any, group: int) -> Any:
            value = row.times_value(_EIGHT([1.0] * GROUP), step, group)
            return row.masked(row.times_value(value, step, group), row.entry(step, group))

        return row.total(term)

    return lanes(entries, values, start, stop, weights), generate


@intrinsic
def add_row(
    _: Any, entries: Any, values: Any, start: Any, stop: Any, weights: Any, factor: Any
) -> Any:
    """Add `factor` times the row, under each lane's mask, to the weights."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        row = _Row(context, builder, signature, arguments)
        factors = [
            builder.shuffle_vector(arguments[5], VECTOR(None), _lane_numbers(first, GROUP))
            for first in range(0, LANES, GROUP)
        ]
        with row.steps() as loop:
            for group in range(GROUPS):
                entry = row.entry(loop.index, group)
                change = row.masked(row.times_value(factors[group], loop.index, group), entry)
                slot = row.slot(entry)
                builder.store(builder.fadd(builder.load(slot, align=4), change), slot, align=4)

    return types.void(entries, values, start, stop, weights, lanes), generate


@inlined
def prefetch_row(
    order: np.ndarray,
    position: int,
    starts: np.ndarray,
    entries: np.ndarray,
    values: np.ndarray | None,
    state: np.ndarray,
) -> int:
    """The row at `position`. Later ones are fetched now: the order is hard to foresee."""
    last = len(order) - 1
    prefetch(starts, np.uint32(order[min(position + 8, last)]), 0)
    following = np.uint32(order[min(position + 3, last)])
    start = starts[following]
    for offset in range(0, 128, 16):
        prefetch(entries, start, offset)
        prefetch(values, start, offset)
    for offset in range(0, state.shape[1] * LANES, 16):
        prefetch(state, following, offset)
    return np.uint32(order[position])


@kernel
def shuffle(order: np.ndarray, state: int) -> int:
    """Fisher-Yates on a 32-bit xorshift, as scikit-learn's SGD shuffles. Returns the new state."""
    for position in range(len(order) - 1):
        state ^= (state << 13) & 0xFFFFFFFF
        state ^= state >> 17
        state ^= (state << 5) & 0xFFFFFFFF
        other = position + np.uint32(state & 0x7FFFFFFF) % np.uint32(len(order) - position)
        order[position], order[other] = order[other], order[position]
    return state
