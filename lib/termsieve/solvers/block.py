"""The part of a design that one block of masks uses, in the layout that `rows` reads."""

import numpy as np

from termsieve.solvers.design import Design
from termsieve.solvers.lanes import (
    GROUP,
    GROUPS,
    LANES,
    aligned_zeros,
    kernel,
    prefetch,
    splat,
    store,
    where_bit,
)
from termsieve.solvers.rows import squared_norm

# Short lists are padded with entries that no lane uses. They rotate over several slots, or each
# would wait for the last one's store.
PADDING_SLOTS = 32

# The first two vectors of a training row's state. A solver keeps its own after them.
PRIVATE, NORM = 0, 1


class Block:
    """Up to `LANES` masks laid over a design. Its buffers are reused from one load to the next."""

    def __init__(self, design: Design, state_vectors: int) -> None:
        self.design = design
        # Room for the widest masks. Pages that are never touched take no memory.
        steps = len(design.indices) + 1
        self.entries = np.empty((steps, GROUPS), dtype=np.uint32)
        self.values = None if design.values is None else np.empty((steps, GROUPS), np.float32)
        self.starts = np.zeros(len(design.indptr), dtype=np.int64)
        self.state = aligned_zeros(len(design.originals), state_vectors, LANES)
        self._codes = np.empty((len(design.columns), GROUPS), dtype=np.uint32)
        self._slots = aligned_zeros((len(design.columns) + 1) * GROUPS + PADDING_SLOTS, GROUP)
        self.weights = self._slots[:0]
        self.sweeps = 0
        self.used = np.zeros((1, LANES), dtype=np.float32)

    def load(self, masks: np.ndarray) -> None:
        """Take masks packed by `termsieve.genetic.encoding.pack`, one a row."""
        design, private = self.design, self.design.private
        lane_bits = _transpose(masks.view(np.uint32))
        in_use, slots = _number_slots(lane_bits, design.columns, self._codes)
        self.weights = self._slots[:slots]
        self.used[0] = np.arange(LANES) < len(masks)
        _lay_out(
            design.indptr, design.indices, design.values, in_use, self._codes,
            self.starts, self.entries, self.values,
        )  # fmt: skip
        _measure_rows(
            self.starts, self.entries, self.values, design.scales, self.weights,
            private.indptr, private.indices, private.data, lane_bits, self.state,
        )  # fmt: skip


@kernel
def _transpose(words: np.ndarray) -> np.ndarray:
    """For each column, a word whose bit i says whether mask i has it."""
    lane_bits = np.empty(words.shape[1] * 32, dtype=np.uint32)
    square = np.empty(32, dtype=np.uint32)
    for word in range(words.shape[1]):
        for lane in range(32):
            square[lane] = words[lane, word] if lane < len(words) else 0
        # Transpose 32 × 32 bits by swapping ever smaller off-diagonal blocks.
        for width, low in (
            (16, 0xFFFF),
            (8, 0xFF00FF),
            (4, 0xF0F0F0F),
            (2, 0x33333333),
            (1, 0x55555555),
        ):
            for pair in range(16):
                upper = pair + (pair & -width)
                swap = ((square[upper] >> width) ^ square[upper + width]) & low
                square[upper] ^= swap << width
                square[upper + width] ^= swap
        for bit in range(32):
            lane_bits[word * 32 + bit] = square[bit]
    return lane_bits


@kernel
def _number_slots(
    lane_bits: np.ndarray, columns: np.ndarray, codes: np.ndarray
) -> tuple[np.ndarray, int]:
    """Give each group a slot for each column it uses. Frequent columns end up side by side."""
    in_use = np.empty(len(columns), dtype=np.uint8)
    slots = PADDING_SLOTS
    for column in range(len(columns)):
        prefetch(lane_bits, columns[min(column + 24, len(columns) - 1)], 0)
        bits = lane_bits[columns[column]]
        in_use[column] = bits != 0
        for group in range(GROUPS):
            byte = (bits >> (GROUP * group)) & 255
            codes[column, group] = slots << 8 | byte
            slots += byte != 0
    return in_use, slots


@kernel
def _lay_out(
    indptr: np.ndarray,
    indices: np.ndarray,
    data: np.ndarray | None,
    in_use: np.ndarray,
    codes: np.ndarray,
    starts: np.ndarray,
    entries: np.ndarray,
    values: np.ndarray | None,
) -> None:
    # Each loop writes always and advances only on a hit: a branch here would be a coin toss.
    # The counters are unsigned to spare numba's test for negative indices.
    one = np.uint64(1)
    kept = np.empty(len(in_use) + 1, dtype=np.uint32)
    kept_values = np.empty(len(in_use) + 1, dtype=np.float32)
    ends = np.empty(GROUPS, dtype=np.uint64)
    for row in range(len(indptr) - 1):
        count = np.uint64(0)
        for position in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
            column = indices[position]
            kept[count] = column
            if data is not None:
                kept_values[count] = data[position]
            count += np.uint64(in_use[column])
        stop = np.uint64(starts[row])
        for group in range(GROUPS):
            step = np.uint64(starts[row])
            for position in range(count):
                code = codes[kept[position], group]
                entries[step, group] = code
                if values is not None:
                    values[step, group] = kept_values[position]
                step += one if code & 255 else np.uint64(0)
            ends[group] = step
            stop = max(stop, step)
        for group in range(GROUPS):
            for step in range(ends[group], stop):
                entries[step, group] = (np.int64(step) * GROUPS + group) % PADDING_SLOTS << 8
                if values is not None:
                    values[step, group] = 0
        starts[row + 1] = stop


@kernel
def _measure_rows(
    starts: np.ndarray,
    entries: np.ndarray,
    values: np.ndarray | None,
    scales: np.ndarray,
    weights: np.ndarray,
    private_indptr: np.ndarray,
    private_indices: np.ndarray,
    private_squares: np.ndarray,
    lane_bits: np.ndarray,
    state: np.ndarray,
) -> None:
    """Each training row's squared length under each mask: its private part, and the whole."""
    for row in range(len(state)):
        private = splat(0)
        for position in range(private_indptr[row], private_indptr[row + 1]):
            prefetch(lane_bits, private_indices[min(position + 24, len(private_indices) - 1)], 0)
            bits = lane_bits[private_indices[position]]
            private = private + where_bit(bits, private_squares[position])
        shared = squared_norm(entries, values, starts[row], starts[row + 1], weights)
        store(state, (row, PRIVATE), private)
        store(state, (row, NORM), shared * (scales[row] * scales[row]) + private)
