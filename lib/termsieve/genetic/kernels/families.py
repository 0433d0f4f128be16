"""Find families: training rows that are nearly alike, such as the adverts for one web page.

Coordinate descent creeps along the differences between such rows, and reads what they have in
common once for each. So MaxEnt steps a whole family at once, and stores its *core*, the columns
that every member has, as one row. Families change the way to the optimum, not the optimum.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

LEAST_LIKENESS = 0.7  # Jaccard's index
# A step costs the cube of this. A larger group stays single rows: cut up, it is slower still.
MOST_MEMBERS = 24
HASHES = 16
# Where the cores save a smaller share of the entries, single rows are as fast.
LEAST_SAVING = 0.1


def find_families(rows: sparse.csr_array) -> list[np.ndarray]:
    """The row numbers of each family in a matrix of ones; none at all if they would not pay."""
    first, second = _candidate_pairs(rows)
    lengths = np.diff(rows.indptr)
    # A row can be in many pairs: in parts, the copies stay near the size of the matrix.
    parts = np.array_split(np.arange(len(first)), HASHES)
    common = np.concatenate([np.diff((rows[first[p]] * rows[second[p]]).indptr) for p in parts])
    alike = common >= LEAST_LIKENESS * (lengths[first] + lengths[second] - common)
    links = np.ones(alike.sum()), (first[alike], second[alike])
    _, group_of = connected_components(sparse.coo_array(links, (len(lengths),) * 2), directed=False)
    groups = np.split(np.argsort(group_of, kind="stable"), np.bincount(group_of).cumsum())
    families = [group for group in groups if 1 < len(group) <= MOST_MEMBERS]
    if not families:
        return []
    sizes = np.array([len(family) for family in families])
    saved = np.diff(_cores(rows[np.concatenate(families)], sizes).indptr) @ (sizes - 1)
    return families if saved >= LEAST_SAVING * rows.nnz else []


def split_off_cores(rows: sparse.csr_array, bounds: np.ndarray) -> sparse.csr_array:
    """The rows without their cores, then the cores. The families lie last, between `bounds`."""
    members, sizes = rows[bounds[0] :], np.diff(bounds)
    cores = _cores(members, sizes)
    rests = members - cores[np.repeat(np.arange(len(sizes)), sizes)]
    return sparse.vstack([rows[: bounds[0]], rests, cores], format="csr").sorted_indices()


def _cores(members: sparse.csr_array, sizes: np.ndarray) -> sparse.csr_array:
    count = members.shape[0]
    by_family = sparse.csr_array((np.ones(count), np.arange(count), np.r_[0, sizes.cumsum()]))
    held = by_family @ members
    held.data = (held.data == np.repeat(sizes, np.diff(held.indptr))).astype(members.dtype)
    held.eliminate_zeros()
    return held


def _candidate_pairs(rows: sparse.csr_array) -> np.ndarray:
    """Rows that are neighbours in some order of their min-hashes, and share a third of them."""
    filled = np.flatnonzero(np.diff(rows.indptr))
    if len(filled) < 2:
        return np.empty((2, 0), dtype=np.intp)
    stream = np.random.RandomState(0)  # the legacy stream is the same in every NumPy release
    ranks = (stream.permutation(rows.shape[1]).astype(np.int32) for _ in range(HASHES))
    hashes = np.array([np.minimum.reduceat(r[rows.indices], rows.indptr[filled]) for r in ranks])
    pairs = []
    for shift in range(HASHES):
        order = np.lexsort(np.roll(hashes, shift, axis=0))
        neighbours = np.sort([order[:-1], order[1:]], axis=0)
        agreed = (hashes[:, neighbours[0]] == hashes[:, neighbours[1]]).sum(axis=0)
        pairs.append(neighbours[:, 3 * agreed >= HASHES])
    return filled[np.unique(np.hstack(pairs), axis=1)]
