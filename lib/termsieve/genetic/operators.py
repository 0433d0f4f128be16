"""Selection, crossover and mutation. With flips they are those of inspyred's genetic algorithm."""

import math

import numpy as np

from termsieve.genetic.encoding import START_MEAN, first_genes, sizes, unpack
from termsieve.genetic.pool import GenePool

MUTATIONS = ("gaussian", "uniform", "redraw", "flip", "swap")

# Above every threshold, and below every threshold.
GENE_ON, GENE_OFF = 1.0, START_MEAN


def select_by_rank(rng: np.random.Generator, count: int) -> np.ndarray:
    """`count` places in a population sorted best first; place i has weight `count` − i."""
    cumulative = np.cumsum(np.arange(count, 0, -1))
    return np.searchsorted(cumulative, rng.integers(cumulative[-1], size=count), side="right")


def cross_pairs(rng: np.random.Generator, pool: GenePool, rows: np.ndarray, rate: float) -> None:
    """One-point crossover of rows 0 and 1, 2 and 3, ...; `rows` is updated to the children's."""
    if pool.n_features < 2:
        return
    pairs = len(rows) // 2
    crossed, cuts = rng.random(pairs) < rate, rng.integers(1, pool.n_features, size=pairs)
    for pair in np.flatnonzero(crossed):
        rows[2 * pair : 2 * pair + 2] = pool.cross(rows[2 * pair], rows[2 * pair + 1], cuts[pair])


def mutation_sites(rng: np.random.Generator, genes: int, rate: float) -> np.ndarray:
    """Each of `genes` positions with probability `rate`, by drawing the gaps between them."""
    if rate in (0, 1):
        return np.arange(genes if rate else 0)
    found, last = [], -1
    while last < genes:
        expected = (genes - last) * rate
        gaps = rng.standard_exponential(int(expected + 4 * math.sqrt(expected)) + 1)
        with np.errstate(over="ignore"):
            gaps = np.minimum(gaps / -math.log1p(-rate), genes)
        found.append(last + np.cumsum(gaps.astype(np.int64) + 1))
        last = found[-1][-1]
    sites = np.concatenate(found)
    return sites[: np.searchsorted(sites, genes)]


def mutate(
    rng: np.random.Generator, pool: GenePool, rows: np.ndarray, kind: str, rate: float, scale: float
) -> None:
    """Change each gene with probability `rate`: add noise, flip it, or draw it anew."""
    sites = mutation_sites(rng, len(rows) * pool.n_features, rate)
    if kind == "gaussian":
        noise = rng.standard_normal(len(sites), dtype=np.float32) * np.float32(scale)
        pool.change(rows, sites, noise, kept=1)
    elif kind == "flip":
        pool.change(rows, sites, np.ones(len(sites), dtype=np.float32), kept=-1)
    elif kind == "uniform":
        pool.change(rows, sites, rng.random(len(sites), dtype=np.float32), kept=0)
    else:
        pool.change(rows, sites, first_genes(rng, len(sites)), kept=0)


def swap(
    rng: np.random.Generator,
    pool: GenePool,
    row: int,
    size: int,
    rate: float,
    rankings: np.ndarray | None,
) -> None:
    """Trade a share `rate` of the features, at least one, for others, and end with `size` on."""
    mask = unpack(pool.settled[row], pool.n_features)
    on = np.flatnonzero(mask)
    traded = max(rng.binomial(size, rate), 1) if rate else 0
    kept = max(min(len(on), size) - traded, size - (pool.n_features - len(on)), 0)
    _switch(pool, row, rng.choice(on, len(on) - kept, replace=False), GENE_OFF)
    _switch(pool, row, _newcomers(rng, mask, size - kept, rankings), GENE_ON)


def enforce_cap(rng: np.random.Generator, pool: GenePool, rows: np.ndarray, cap: int) -> None:
    """Switch off features at random in every row that has more than `cap`."""
    for row in rows[sizes(pool.settled[rows]) > cap]:
        on = np.flatnonzero(unpack(pool.settled[row], pool.n_features))
        _switch(pool, row, rng.choice(on, len(on) - cap, replace=False), GENE_OFF)


def _newcomers(
    rng: np.random.Generator, mask: np.ndarray, count: int, rankings: np.ndarray | None
) -> np.ndarray:
    """Features that are off: any alike, or the one at place r of a ranking with weight ≈ 1/r."""
    draws = 8 * count + 8
    if rankings is None:
        drawn = rng.integers(len(mask), size=draws)
    else:
        places = ((len(mask) + 1) ** rng.random(draws)).astype(np.int64) - 1
        drawn = rankings[rng.integers(len(rankings), size=draws), places]
    chosen = np.array(list(dict.fromkeys(drawn[~mask[drawn]].tolist()))[:count], dtype=np.int64)
    if len(chosen) == count:
        return chosen
    others = np.setdiff1d(np.flatnonzero(~mask), chosen)
    return np.concatenate([chosen, rng.choice(others, count - len(chosen), replace=False)])


def _switch(pool: GenePool, row: int, columns: np.ndarray, gene: float) -> None:
    values = np.full(len(columns), gene, dtype=np.float32)
    pool.change(np.array([row], dtype=np.int64), np.sort(columns), values, kept=0)
