import math

import numpy as np
import pytest
from scipy import stats

from termsieve.genetic import operators
from termsieve.genetic.operators import GenePool, first_genes, pack, sizes, threshold, unpack


def filled_pool(rows, width, rng):
    pool = GenePool(rows, width)
    for row in range(rows):
        pool.put(row, rng.random(width, dtype=np.float32))
    return pool


def masks_in_step(pool):
    return np.array_equal(pool.settled, pack(pool.genes >= 0.5))


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("width", [1, 8, 63, 64, 65])
def test_packing_loses_nothing(rng, width):
    masks = rng.random((5, width)) < 0.5
    assert np.array_equal(unpack(pack(masks), width), masks)
    assert np.array_equal(sizes(pack(masks)), masks.sum(axis=1))


def test_first_genes_are_normal_and_clipped(rng):
    genes, normal = first_genes(rng, 400_000), stats.norm(0.3, 0.15)
    assert genes.min() == 0
    assert genes.max() <= 1
    for level in (0, 0.3, 0.5):
        assert np.mean(genes <= level) == pytest.approx(normal.cdf(level), abs=0.002)


def test_the_threshold_decays_to_exactly_a_half():
    assert threshold(1, 0.5) == pytest.approx(0.5 + 0.5 / math.e**2)
    assert threshold(8, 1) > threshold(9, 1) == 0.5


def test_parents_are_drawn_in_proportion_to_rank(rng):
    drawn = np.concatenate([operators.select_by_rank(rng, 4) for _ in range(5000)])
    assert np.bincount(drawn) / len(drawn) == pytest.approx([0.4, 0.3, 0.2, 0.1], abs=0.01)


def test_crossover_at_every_cut(rng):
    pool = filled_pool(2, 70, rng)
    for cut in range(1, 70):
        mother, father = pool.genes.copy()
        first, second = pool.cross(0, 1, cut)
        assert np.array_equal(pool.genes[first], np.r_[mother[:cut], father[cut:]])
        assert np.array_equal(pool.genes[second], np.r_[father[:cut], mother[cut:]])
        assert masks_in_step(pool)


@pytest.mark.parametrize("rate", [0, 1e-320, 0.01, 0.5, 1])
@pytest.mark.filterwarnings("error")
def test_every_gene_mutates_at_the_rate_and_independently(rng, rate):
    draws = [operators.mutation_sites(rng, 20, rate) for _ in range(4000)]
    assert all((np.diff(sites) > 0).all() for sites in draws)
    shares = np.bincount(np.concatenate(draws), minlength=20) / 4000
    assert shares == pytest.approx([rate] * 20, abs=4 * math.sqrt(rate * (1 - rate) / 4000))
    assert np.var(list(map(len, draws))) == pytest.approx(20 * rate * (1 - rate), rel=0.15)


@pytest.mark.parametrize(
    ("kind", "law"),
    [
        ("gaussian", stats.norm(0.4, 0.25)),
        ("uniform", stats.uniform()),
        ("redraw", stats.norm(0.3, 0.15)),
    ],
)
def test_a_mutated_gene_follows_its_law(rng, kind, law):
    pool = GenePool(3, 100_000)
    pool.genes[:] = 0.4
    operators.mutate(rng, pool, np.array([2, 0]), kind, 0.2, 0.25)
    changed = pool.genes != np.float32(0.4)
    assert changed.mean(axis=1) == pytest.approx([0.2, 0, 0.2], abs=0.005)
    for level in (0, 0.2, 0.5, 0.9):
        assert np.mean(pool.genes[changed] <= level) == pytest.approx(law.cdf(level), abs=0.01)
    assert 0 <= pool.genes.min() <= pool.genes.max() <= 1
    assert masks_in_step(pool)


def test_flips_turn_each_bit_over_at_the_rate(rng):
    pool, bits = GenePool(1, 100_000), np.arange(100_000) % 2
    pool.put(0, bits)
    operators.mutate(rng, pool, np.array([0]), "flip", 0.2, 1)
    assert set(np.unique(pool.genes)) == {0, 1}
    assert [pool.genes[0, bits == bit].mean() for bit in (0, 1)] == pytest.approx(
        [0.2, 0.8], abs=0.01
    )
    assert masks_in_step(pool)


@pytest.mark.parametrize("ranked", [False, True])
@pytest.mark.parametrize("rate", [0, 0.1, 1])
def test_a_swap_ends_at_the_size_asked(rng, ranked, rate):
    rankings = rng.permutation(20)[None] if ranked else None
    for before in range(21):
        for size in range(1, 21):
            pool = GenePool(1, 20)
            pool.put(0, (np.arange(20) < before).astype(np.float32))
            operators.swap(rng, pool, 0, size, rate, rankings)
            assert masks_in_step(pool)
            assert sizes(pool.settled) == size
            if before == size < 20:
                assert (pool.genes[0, size:] >= 0.5).any() == (rate > 0)


def test_a_swap_favours_the_top_of_a_ranking(rng):
    pool, ranking, newcomers = GenePool(1, 1000), np.arange(1000)[::-1], []
    for _ in range(1000):
        pool.put(0, np.eye(1, 1000, dtype=np.float32)[0])
        operators.swap(rng, pool, 0, 1, 1, ranking[None])
        newcomers.append(pool.genes[0].argmax())
    expected = math.log(31) / math.log(1001)
    assert np.isin(newcomers, ranking[:30]).mean() == pytest.approx(expected, abs=0.05)


def test_the_cap_only_switches_features_off(rng):
    pool = filled_pool(8, 40, rng)
    before = pool.genes >= 0.5
    operators.enforce_cap(rng, pool, np.arange(8), 20)
    assert np.array_equal(sizes(pool.settled), np.minimum(before.sum(axis=1), 20))
    assert (before >= (pool.genes >= 0.5)).all()
    assert masks_in_step(pool)
