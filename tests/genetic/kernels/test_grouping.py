import numpy as np
import pytest

from termsieve.genetic.encoding import pack
from termsieve.genetic.kernels.design import Design
from termsieve.genetic.kernels.grouping import group_masks
from termsieve.genetic.kernels.lanes import LANES


@pytest.mark.parametrize("density", [0, 0.3])
def test_every_mask_is_in_one_of_the_fewest_blocks(problem, density):
    design = Design.of(*problem("binary"))
    masks = pack(np.random.default_rng(0).random((130, 700)) < density)
    for count in range(1, 131):
        groups = group_masks(design, masks[:count])
        assert sorted(np.concatenate(groups)) == list(range(count))
        assert len(groups) == -(-count // LANES)
        assert max(map(len, groups)) <= LANES


def test_two_families_get_a_block_each(problem):
    rng = np.random.default_rng(0)
    family = rng.permutation(30) % 2
    masks = (rng.random((2, 700)) < 0.2)[family] ^ (rng.random((30, 700)) < 0.01)
    groups = group_masks(Design.of(*problem("binary")), pack(masks))
    assert sorted(family[group].tolist() for group in groups) == [[0] * 15, [1] * 15]
