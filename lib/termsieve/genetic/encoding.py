"""Real genes, the threshold that turns them into masks, and masks as packed bits."""

import math

import numpy as np

START_MEAN, START_DEVIATION = 0.3, 0.15
SETTLED_THRESHOLD = 0.5


def first_genes(rng: np.random.Generator, count: int) -> np.ndarray:
    """Genes as the search starts with them (Eq. 9)."""
    genes = rng.standard_normal(count, dtype=np.float32)
    return np.clip(genes * START_DEVIATION + START_MEAN, 0, 1)


def threshold(generation: int, u: float) -> float:
    """Eq. 10, in the genes' single precision: from generation 9 on it is exactly 0.5."""
    return float(np.float32(math.exp(-2 * generation) * u + SETTLED_THRESHOLD))


def pack(masks: np.ndarray) -> np.ndarray:
    """Boolean masks as bytes, column 0 in the lowest bit, padded to whole 64-bit words."""
    packed = np.zeros((*masks.shape[:-1], -(-masks.shape[-1] // 64) * 8), dtype=np.uint8)
    bits = np.packbits(masks, axis=-1, bitorder="little")
    packed[..., : bits.shape[-1]] = bits
    return packed


def unpack(packed: np.ndarray, n_features: int) -> np.ndarray:
    """The inverse of `pack`."""
    return np.unpackbits(packed, axis=-1, count=n_features, bitorder="little").view(bool)


def sizes(packed: np.ndarray) -> np.ndarray:
    """The number of features that are on in each packed mask."""
    return np.bitwise_count(packed.view(np.uint64)).sum(axis=-1, dtype=np.int64)
