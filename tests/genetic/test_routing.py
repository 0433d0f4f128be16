import numpy as np
import pytest
from scipy import sparse

from termsieve.genetic.encoding import pack
from termsieve.genetic.fitness import MaskScorer
from termsieve.genetic.kernels.population import PopulationTrainer
from termsieve.genetic.kernels.routing import Router

COLUMNS = 1500
SHARES = np.array([0.5, 0.01, 0.2, 0.03, 0.9])


def near_copies(sizes):
    """Groups of rows that share a long text, with labels that ignore the groups."""
    rng = np.random.default_rng(0)
    texts = np.repeat(rng.random((len(sizes), COLUMNS)) < 0.2, sizes, axis=0)
    X = sparse.csr_array(1.0 * (texts | (rng.random(texts.shape) < 0.002)))
    return X, rng.integers(2, size=len(texts))


def masks_of(shares):
    return pack(np.random.default_rng(1).random((len(shares), COLUMNS)) < shares[:, None])


def sent_to_families(router, masks):
    routes = router.route(masks)
    assert sorted(np.concatenate([routed for _, routed in routes])) == list(range(len(masks)))
    return [at for trainer, routed in routes if len(trainer.design.bounds) > 1 for at in routed]


def test_large_masks_go_by_families_and_small_ones_by_rows():
    X, y = near_copies([6] * 30)
    assert sent_to_families(Router("maxent", X, y, X, 0), masks_of(SHARES)) == [0, 2, 4]


@pytest.mark.parametrize(("classifier", "size"), [("svm", 6), ("sgd", 6), ("maxent", 1)])
def test_rows_are_the_only_route_without_maxent_or_families(classifier, size):
    X, y = near_copies([size] * 30)
    assert sent_to_families(Router(classifier, X, y, X, 0), masks_of(SHARES)) == []


def test_families_that_would_take_more_sweeps_are_not_used():
    X, y = near_copies([40] + [6] * 30)
    masks, sweeps = masks_of(np.full(4, 0.3)), {}
    for seek_families in (False, True):
        trainer = PopulationTrainer("maxent", X, y, X, 0, seek_families)
        block = trainer.new_block()
        trainer.decisions(block, masks)
        sweeps[seek_families] = block.sweeps
    assert sweeps[True] > sweeps[False]
    assert sent_to_families(Router("maxent", X, y, X, 0), masks) == []


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_a_population_on_both_routes_scores_as_each_mask_does_alone(n_jobs):
    X, y = near_copies([8] * 30)
    held_out, masks = np.arange(len(y)) % 4 == 0, masks_of(np.tile(SHARES, 7))
    together = MaskScorer("maxent", X, y, held_out, 0, n_jobs)(masks)
    alone = [MaskScorer("maxent", X, y, held_out, 0)(mask[None])[0] for mask in masks[:10]]
    assert np.array_equal(together[:10], alone)
    assert len(np.unique(together[:10, 0])) > 5
