"""The part of a design that one block of masks uses, in the layout that `rows` reads."""

import numpy as np

from termsieve._kernels import kernel
from termsieve.genetic.kernels.design import Design
from termsieve.genetic.kernels.lanes import (
    FETCH_AHEAD,
    LANES,
    aligned_zeros,
    prefetch,
    splat,
    store,
    where_bit,
)
from termsieve.genetic.kernels.rows import CHUNK, Rows, squared_norm

# The vectors of a training row's state: its squared length in the private columns and in all, and
# its coefficient α, such that the weights are Σ α · sign · row. A solver keeps its own after them.
PRIVATE, NORM, ALPHA = 0, 1, 2


class Block:
    """Up to `LANES` masks laid over a design. Its buffers are reused from one load to the next."""

    def __init__(self, design: Design, state_vectors: int) -> None:
        self.design = design
        # Room for the widest masks. Pages that are never touched take no memory.
        entries = len(design.indices) + CHUNK * len(design.indptr)
        slots = CHUNK + len(design.columns) + 1
        self.rows: Rows = (
            np.zeros(len(design.indptr), dtype=np.uint64),
            np.empty(entries, dtype=np.uint32),
            None if design.values is None else np.empty(entries, dtype=np.float32),
            np.zeros(slots, dtype=np.uint32),
        )
        self.state = aligned_zeros(len(design.originals), state_vectors, LANES)
        self._all_weights = aligned_zeros(slots, LANES)
        self.weights = self._all_weights[:0]
        self.sweeps = 0
        self.used = np.zeros((1, LANES), dtype=np.float32)

    def load(self, masks: np.ndarray) -> None:
        """Take masks packed by `termsieve.genetic.encoding.pack`, one a row."""
        if len(masks) > LANES:
            raise ValueError(f"A block holds {LANES} masks, not {len(masks)}.")
        design, private = self.design, self.design.private
        starts, slots, values, owners = self.rows
        words = masks.view(np.uint16)
        squares = np.zeros((LANES, words.shape[1]), dtype=np.uint16)
        squares[: len(words)] = words
        lane_bits = np.empty(squares.size, dtype=np.uint16)
        _transpose(squares, lane_bits)
        slot_of = np.empty(len(design.columns), dtype=np.uint32)
        n_slots = _number_slots(lane_bits, design.columns, owners, slot_of)
        self.weights = self._all_weights[:n_slots]
        self.used[0] = np.arange(LANES) < len(masks)
        _lay_out(design.indptr, design.indices, design.values, slot_of, starts, slots, values)
        _measure_rows(
            self.rows, design.scales, private.indptr, private.indices, private.data, lane_bits,
            self.state,
        )  # fmt: skip


@kernel
def _transpose(squares: np.ndarray, lane_bits: np.ndarray) -> None:
    """For each column, write a word whose bit i says whether mask i of `squares` has it."""
    # Transpose each 16 × 16 bits by swapping ever smaller off-diagonal blocks.
    for width, low in ((8, 0xFF), (4, 0xF0F), (2, 0x3333), (1, 0x5555)):
        for pair in range(LANES // 2):
            first = pair + (pair & -width)
            upper, lower = squares[first], squares[first + width]
            for word in range(len(upper)):
                swap = ((upper[word] >> width) ^ lower[word]) & low
                upper[word] ^= swap << width
                lower[word] ^= swap
    for word in range(squares.shape[1]):
        for bit in range(LANES):
            lane_bits[word * LANES + bit] = squares[bit, word]


@kernel
def _number_slots(
    lane_bits: np.ndarray, columns: np.ndarray, owners: np.ndarray, slot_of: np.ndarray
) -> int:
    """A slot for each column in use, the frequent ones side by side; 0 for the other columns.

    The first `CHUNK` slots belong to no lane. They pad the rows. Returns the number of slots.
    """
    n_slots = CHUNK
    for column in range(len(columns)):
        prefetch(lane_bits, columns[min(column + FETCH_AHEAD, len(columns) - 1)], 0)
        bits = lane_bits[columns[column]]
        owners[n_slots] = bits
        slot_of[column] = n_slots * (bits != 0)
        n_slots += bits != 0
    return n_slots


@kernel
def _lay_out(
    indptr: np.ndarray,
    indices: np.ndarray,
    data: np.ndarray | None,
    slot_of: np.ndarray,
    starts: np.ndarray,
    slots: np.ndarray,
    values: np.ndarray | None,
) -> None:
    # The loop writes always and advances only on a hit: a branch here would be a coin toss.
    entry = np.uint64(0)
    for row in range(len(indptr) - 1):
        for position in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
            slots[entry] = slot = slot_of[indices[position]]
            if data is not None and values is not None:
                values[entry] = data[position]
            entry += np.uint64(slot != 0)
        # Different slots, or each padding entry would wait for the last one's store.
        for padding in range(CHUNK):
            slots[entry + np.uint64(padding)] = padding
            if values is not None:
                values[entry + np.uint64(padding)] = 0
        entry = (entry + np.uint64(CHUNK - 1)) & ~np.uint64(CHUNK - 1)
        starts[row + 1] = entry


@kernel
def _measure_rows(
    rows: Rows,
    scales: np.ndarray,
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
            later = min(position + FETCH_AHEAD, len(private_indices) - 1)
            prefetch(lane_bits, private_indices[later], 0)
            bits = lane_bits[private_indices[position]]
            private = private + where_bit(bits, splat(private_squares[position]))
        shared = squared_norm(rows, row)
        store(state, (row, PRIVATE), private)
        store(state, (row, NORM), shared * (scales[row] * scales[row]) + private)
