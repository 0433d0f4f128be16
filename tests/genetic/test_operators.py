import math

import numpy as np
import pytest
from scipy import stats

from termsieve.genetic import operators
from termsieve.genetic.encoding import first_genes, pack, sizes, threshold, unpack
from termsieve.genetic.objective import resolve_objective
from termsieve.genetic.pool import GenePool
from termsieve.genetic.search import Search, Settings
from termsieve.genetic.start import starting_columns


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


def test_objectives_by_hand():
    values = [resolve_objective(name, 100)(0.75, 8) for name in ("paper", "f1", "size")]
    assert values == [13.25, 0.75, 12.5]
    assert resolve_objective(lambda score, size: 1 / size, 100)(1.0, 0) == -math.inf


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


def test_without_selection_flips_drift_towards_a_half():
    settings = Settings(20_000, 10, 0, 0.9, "flip", 0.01, 1.0, True, None, 0)
    search = Search(settings, lambda score, size: 0, None)
    search.begin()
    for generation in range(1, 67):
        search.step()
        expected = 0.5 - (0.5 - stats.norm(0.3, 0.15).sf(0.5)) * 0.98**generation
        assert search.pool.genes[search.members].mean() == pytest.approx(expected, abs=0.03)
    assert set(search.record.history_table()["threshold"]) == {0.5}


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


def test_rankings_take_turns_and_half_the_masks_step_down():
    masks = starting_columns(np.array([np.arange(9), np.arange(9)[::-1]]), 6, 8)
    assert [(mask[0], len(mask)) for mask in masks] == [
        (0, 8), (8, 8), (0, 8), (8, 4), (0, 2), (8, 1),
    ]  # fmt: skip


def toy_score(mask):
    return np.sin(np.flatnonzero(mask).sum()) ** 2


def plain_search(width, count, elites, decay, generations, seed):
    """Algorithms 1 and 2 on the same random numbers, with every gene copied and decoded afresh."""

    def stream(generation):
        return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(generation,)))

    def scored(genes, cut_off):
        mask = genes >= cut_off
        fitness = width / mask.sum() + toy_score(mask) if mask.any() else -math.inf
        return fitness, mask.sum(), genes

    def survivors(members):
        return sorted(members, key=lambda member: (-member[0], member[1]))[:count]

    rng = stream(0)
    population = survivors([scored(first_genes(rng, width), 0.5) for _ in range(count)])
    for generation in range(1, generations + 1):
        rng = stream(generation)
        cut_off = np.float32(math.exp(-2 * generation) * rng.random() * decay + 0.5)
        children = np.array([population[at][2] for at in operators.select_by_rank(rng, count)])
        crossed, cuts = rng.random(count // 2) < 0.9, rng.integers(1, width, size=count // 2)
        for pair in np.flatnonzero(crossed):
            tails = children[2 * pair : 2 * pair + 2, cuts[pair] :]
            tails[:] = tails[::-1].copy()
        sites = operators.mutation_sites(rng, children.size, 0.05)
        children.ravel()[sites] += rng.standard_normal(len(sites), dtype=np.float32)
        offspring = [scored(genes, cut_off) for genes in children.clip(0, 1)]
        population = survivors(offspring + population[:elites])
        yield population


@pytest.mark.parametrize(
    ("count", "elites", "decay"), [(8, 1, True), (7, 3, True), (2, 0, False), (2, 1, True)]
)
def test_the_search_equals_a_plain_version_gene_for_gene(count, elites, decay):
    def scorer(masks):
        return np.array([(toy_score(mask), 0) for mask in unpack(masks, 131)])

    settings = Settings(131, count, elites, 0.9, "gaussian", 0.05, 1.0, decay, None, 4)
    search = Search(settings, resolve_objective("paper", 131), scorer)
    search.begin()
    for population in plain_search(131, count, elites, decay, 25, seed=4):
        search.step()
        fitness, _, genes = zip(*population, strict=True)
        assert np.array_equal(search.pool.genes[search.members], genes)
        assert np.array_equal(search.results[:, 0], fitness)
