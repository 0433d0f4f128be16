"""The inner loops on a family of rows: what `rows` does for one row, and a small linear solver.

`family_rows` is a `Block`'s (bounds, gram_starts, grams, scratch). Family f holds the rows from
`bounds[f]` to `bounds[f + 1]`, and its core is row `bounds[-1] + f`. Its Gram matrix, with the bias
as one more column, lies row by row from `grams[gram_starts[f]]`.
"""

from typing import Any

import numpy as np

from termsieve.genetic.kernels.families import MOST_MEMBERS
from termsieve.genetic.kernels.lanes import (
    LANES,
    aligned_zeros,
    if_less,
    inlined,
    load,
    splat,
    store,
)
from termsieve.genetic.kernels.rows import Rows, add_row, dot

FamilyRows = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]

# Where the parts of `scratch` start. All but the last have a vector for each member.
VALUES, SPARE, DIAGONAL, _PRODUCTS, _FACTORS = (part * MOST_MEMBERS for part in range(5))
_SCRATCH_VECTORS = _FACTORS + MOST_MEMBERS * MOST_MEMBERS


def empty_family_rows(bounds: np.ndarray) -> FamilyRows | None:
    """Room for a design's families. None, if it has none, spares numba their code."""
    if len(bounds) == 1:
        return None
    gram_starts = np.r_[0, np.cumsum(np.diff(bounds) ** 2)]
    grams, scratch = aligned_zeros(gram_starts[-1], LANES), aligned_zeros(_SCRATCH_VECTORS, LANES)
    return bounds, gram_starts, grams, scratch


@inlined
def members_of(family_rows: FamilyRows, core: int) -> tuple[int, int, int]:
    """The first row of the family with this core, its size, and the start of its Gram matrix."""
    bounds, gram_starts, _, _ = family_rows
    family = np.uint64(core - bounds[-1])
    return bounds[family], bounds[family + np.uint64(1)] - bounds[family], gram_starts[family]


@inlined
def decide_members(
    rows: Rows, family_rows: FamilyRows, core: int, scales: np.ndarray, weights: np.ndarray,
    bias: Any,
) -> None:  # fmt: skip
    """Put each member's decision value, less its private part, in `VALUES`."""
    first, size, _ = members_of(family_rows, core)
    common = dot(rows, core, weights)
    for member in range(size):
        row = first + member
        value = (dot(rows, row, weights) + common) * scales[row] + bias
        store(family_rows[3], VALUES + member, value)


@inlined
def add_members(
    rows: Rows, family_rows: FamilyRows, core: int, scales: np.ndarray, weights: np.ndarray
) -> Any:
    """Add each member times its entry of `VALUES` to the weights. Returns the bias's change."""
    first, size, _ = members_of(family_rows, core)
    common, total = splat(0), splat(0)
    for member in range(size):
        row, factor = first + member, load(family_rows[3], VALUES + member)
        add_row(rows, row, weights, factor * scales[row])
        common, total = common + factor * scales[row], total + factor
    add_row(rows, core, weights, common)
    return total


@inlined
def solve_members(family_rows: FamilyRows, core: int) -> None:
    """Solve (Gram matrix + `DIAGONAL`) x = `VALUES` in place, by the factors L D Lᵀ."""
    _, size, gram = members_of(family_rows, core)
    _, _, grams, scratch = family_rows
    for i in range(size):
        own = _FACTORS + i * size
        least, value = load(scratch, DIAGONAL + i), load(scratch, VALUES + i)
        # The slight excess keeps the matrix definite in single precision.
        pivot = load(grams, gram + i * size + i) * 1.0001 + least
        for j in range(i):
            entry = load(grams, gram + i * size + j)
            for k in range(j):
                entry = entry - load(scratch, _PRODUCTS + k) * load(
                    scratch, _FACTORS + j * size + k
                )
            factor = entry * load(scratch, DIAGONAL + j)
            store(scratch, _PRODUCTS + j, entry)
            store(scratch, own + j, factor)
            pivot, value = pivot - factor * entry, value - factor * load(scratch, VALUES + j)
        store(scratch, DIAGONAL + i, 1 / if_less(least, pivot, pivot, least))
        store(scratch, VALUES + i, value)
    for i in range(size - 1, -1, -1):
        value = load(scratch, VALUES + i) * load(scratch, DIAGONAL + i)
        for j in range(size - 1, i, -1):
            value = value - load(scratch, _FACTORS + j * size + i) * load(scratch, VALUES + j)
        store(scratch, VALUES + i, value)
