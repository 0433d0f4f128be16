from itertools import pairwise

import numpy as np
import pytest
from scipy import sparse

from termsieve.genetic.kernels.design import MOST_VISITS, Design
from termsieve.genetic.kernels.families import MOST_MEMBERS, find_families


def ones(rows):
    return sparse.csr_array(np.array(rows, dtype=np.float32))


def test_planted_families_are_found_and_strangers_left_out():
    rng = np.random.default_rng(0)
    source = rng.permutation(np.r_[[0] * 6, [1] * 3, [2] * 2, 3:12])
    rows = (rng.random((12, 900)) < 0.1)[source] | (rng.random((20, 900)) < 0.002)
    planted = sorted(np.flatnonzero(source == family).tolist() for family in range(3))
    assert [family.tolist() for family in find_families(ones(rows))] == planted


@pytest.mark.parametrize(("size", "found"), [(MOST_MEMBERS, [MOST_MEMBERS]), (100, [])])
def test_a_group_that_is_too_large_stays_single_rows(size, found):
    families = find_families(ones(np.hstack([np.ones((size, 50)), np.eye(size)])))
    assert list(map(len, families)) == found


@pytest.mark.parametrize(
    "rows",
    [np.zeros((4, 5)), np.ones((1, 5)), np.eye(6), np.vstack([np.eye(30), np.eye(1, 30)])],
    ids=["empty", "one row", "strangers", "too little to save"],
)
def test_no_families(rows):
    assert find_families(ones(rows)) == []


@pytest.mark.parametrize("kind", ["families", "families of unit rows"])
def test_cores_and_members_add_up_to_the_given_rows(problem, kind):
    train, y, held_out = problem(kind)
    design = Design.of(train, y, held_out, seek_families=True)
    shape = len(design.scales), len(design.columns)
    parts = np.ones(len(design.indices)), design.indices, design.indptr
    rows, count = sparse.csr_array(parts, shape=shape).toarray(), len(design.originals)
    assert len(design.bounds) > 5
    for family, (first, stop) in enumerate(pairwise(design.bounds)):
        rows[first:stop] += rows[count + family]
    rows *= design.scales[:, None]
    np.testing.assert_allclose(rows[design.copies], train[:, design.columns].toarray(), 1e-6)
    expected = held_out[:, design.columns].toarray()
    np.testing.assert_allclose(rows[design.first_held_out :], expected, 1e-6)
    assert np.array_equal(y[design.originals][design.copies], y)


def test_a_sweep_visits_everything_and_a_short_row_with_many_copies_more_often(problem):
    design = Design.of(*problem("families"), seek_families=True)
    visits = np.bincount(design.visits, minlength=design.first_held_out)
    singles, count = design.bounds[[0, -1]]
    assert visits[:singles].all()
    assert not visits[singles:count].any()
    assert visits[count:].all()
    assert visits[design.copies[22]] == MOST_VISITS
    assert visits[design.copies[200]] == 1
