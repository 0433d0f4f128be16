"""The inner loops of every solver: a row times the weights, and adding a row to them.

`rows` is a `Block`'s (starts, slots, values, owners): CSR whose indices are slots of the weights,
and for each slot the lanes whose mask has its column, as bits. Indices are unsigned throughout,
which spares numba's test for negative ones.
"""

from typing import Any

import numpy as np

from termsieve._kernels import inlined, kernel
from termsieve.genetic.kernels.lanes import LANES, load, prefetch, splat, store, where_bit

# Rows are padded to whole chunks, so that a loop has no remainder for the processor to mispredict.
CHUNK = 4
# A row's start is fetched this many visits ahead, and then its first entries and its state.
START_AHEAD, ENTRIES_AHEAD = 8, 3
FETCHED_ENTRIES, FETCHED_VECTORS = 6 * LANES, 3

Rows = tuple[np.ndarray, np.ndarray, np.ndarray | None, np.ndarray]


@inlined
def _times_value(factor: Any, values: np.ndarray | None, entry: int) -> Any:
    if values is None:
        return factor
    return factor * values[entry]


@inlined
def dot(rows: Rows, row: int, weights: np.ndarray) -> Any:
    """Each lane's weights times the row. A weight outside a lane's mask is always zero."""
    starts, slots, values, _ = rows
    total = splat(0)
    first, stop = starts[row], starts[row + 1]
    while first != stop:
        for offset in range(CHUNK):
            entry = first + np.uint64(offset)
            total = total + _times_value(load(weights, slots[entry]), values, entry)
        first += np.uint64(CHUNK)
    return total


@inlined
def squared_norm(rows: Rows, row: int) -> Any:
    """The squared length of the row under each lane's mask."""
    starts, slots, values, owners = rows
    total = splat(0)
    for entry in range(starts[row], starts[row + 1]):
        square = _times_value(_times_value(splat(1), values, entry), values, entry)
        total = total + where_bit(owners[slots[entry]], square)
    return total


@inlined
def add_row(rows: Rows, row: int, weights: np.ndarray, factor: Any) -> None:
    """Add `factor` times the row, under each lane's mask, to the weights."""
    starts, slots, values, owners = rows
    first, stop = starts[row], starts[row + 1]
    while first != stop:
        for offset in range(CHUNK):
            entry = first + np.uint64(offset)
            slot = slots[entry]
            change = where_bit(owners[slot], _times_value(factor, values, entry))
            store(weights, slot, load(weights, slot) + change)
        first += np.uint64(CHUNK)


@inlined
def prefetch_row(order: np.ndarray, position: int, rows: Rows, state: np.ndarray) -> Any:
    """The row at `position`. Later ones are fetched now: the order is hard to foresee."""
    starts, slots, values, _ = rows
    last = len(order) - 1
    prefetch(starts, np.uint32(order[min(position + START_AHEAD, last)]), 0)
    following = np.uint32(order[min(position + ENTRIES_AHEAD, last)])
    start = starts[following]
    prefetch(slots, starts[following + 1], -LANES // 2)  # the row's last cache line
    for offset in range(0, FETCHED_ENTRIES, LANES):
        prefetch(slots, start, offset)
        prefetch(values, start, offset)
    # A constant count unrolls; the processor fetches any further vectors of its own accord.
    for vector in range(FETCHED_VECTORS):
        prefetch(state, following, vector * LANES)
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
