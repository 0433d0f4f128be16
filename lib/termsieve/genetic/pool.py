"""The genes of a population, changed in place, with their masks kept in step."""

import numpy as np

from termsieve._kernels import kernel
from termsieve.genetic.encoding import SETTLED_THRESHOLD, pack
from termsieve.genetic.kernels.lanes import FETCH_AHEAD, prefetch


class GenePool:
    """One row of genes for each offspring and each elite.

    `settled` holds every row's mask at the threshold 0.5. Each operator updates just the bits that
    it touches, so once the threshold has settled no gene is decoded again.
    """

    def __init__(self, rows: int, n_features: int) -> None:
        self.n_features = n_features
        self.genes = np.zeros((rows, n_features), dtype=np.float32)
        self.settled = np.tile(pack(np.zeros(n_features, dtype=bool)), (rows, 1))

    def put(self, row: int, genes: np.ndarray) -> None:
        """Replace all genes of a row."""
        self.genes[row] = genes
        self.settled[row] = pack(genes >= SETTLED_THRESHOLD)

    def decode(self, rows: np.ndarray, threshold: float) -> np.ndarray:
        """The packed masks of some rows."""
        if threshold == SETTLED_THRESHOLD:
            return self.settled[rows]
        return np.stack([pack(self.genes[row] >= threshold) for row in rows])

    def inherit(self, parents: np.ndarray, elites: np.ndarray) -> np.ndarray:
        """A row for each child, holding its parent's genes. The elites' rows stay untouched.

        A parent's first child takes over its row, so only the further children are copied.
        """
        taken = set(elites.tolist())
        free = sorted(set(range(len(self.genes))) - taken - set(parents.tolist()))
        children = parents.copy()
        for child, parent in enumerate(parents.tolist()):
            if parent in taken:
                children[child] = row = free.pop()
                self.genes[row], self.settled[row] = self.genes[parent], self.settled[parent]
            taken.add(parent)
        return children

    def cross(self, first: int, second: int, cut: int) -> tuple[int, int]:
        """Exchange two rows' genes from `cut` on; return the rows that now start as each did.

        Exchanging the heads gives the same two children in the other order, so the shorter part is
        the one that moves.
        """
        move_heads = 2 * cut < self.n_features
        start, stop = (0, cut) if move_heads else (cut, self.n_features)
        _exchange(self.genes, self.settled, first, second, start, stop)
        return (second, first) if move_heads else (first, second)

    def change(self, rows: np.ndarray, sites: np.ndarray, values: np.ndarray, kept: int) -> None:
        """Make each gene `kept` × gene + value, at rising `sites` along `rows` laid end to end."""
        _change(self.genes, self.settled, rows, sites, values, np.float32(kept))


@kernel
def _exchange(
    genes: np.ndarray, masks: np.ndarray, first: int, second: int, start: int, stop: int
) -> None:
    ours, theirs = genes[first, start:stop], genes[second, start:stop]
    for at in range(len(ours)):
        ours[at], theirs[at] = theirs[at], ours[at]
    for byte in range(start // 8, (stop + 7) // 8):
        inside = (255 << max(start - 8 * byte, 0)) & (255 >> max(8 * byte + 8 - stop, 0))
        differing = (masks[first, byte] ^ masks[second, byte]) & inside
        masks[first, byte] ^= differing
        masks[second, byte] ^= differing


@kernel
def _change(
    genes: np.ndarray,
    masks: np.ndarray,
    rows: np.ndarray,
    sites: np.ndarray,
    values: np.ndarray,
    kept: np.float32,
) -> None:
    child, width = 0, genes.shape[1]
    for at in range(len(sites)):
        while sites[at] >= (child + 1) * width:
            child += 1
        row, column = rows[child], sites[at] - child * width
        prefetch(genes, row, sites[min(at + FETCH_AHEAD, len(sites) - 1)] - child * width)
        gene = min(max(genes[row, column] * kept + values[at], np.float32(0)), np.float32(1))
        genes[row, column] = gene
        others = masks[row, column >> 3] & ~(1 << (column & 7))
        masks[row, column >> 3] = others | (gene >= SETTLED_THRESHOLD) << (column & 7)
