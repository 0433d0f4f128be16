"""Which masks share a block. It changes no result: like masks leave fewer columns to visit."""

import numpy as np

from termsieve.genetic.kernels.design import Design
from termsieve.genetic.kernels.lanes import LANES

COMPARED_COLUMNS = 512  # the most frequent ones, which make most of the work
POWER_STEPS = 4  # a rough principal axis is enough


def group_masks(design: Design, masks: np.ndarray) -> list[np.ndarray]:
    """The numbers of the packed masks, in as few groups of at most `LANES` as will hold them."""
    columns = design.columns[:COMPARED_COLUMNS]
    bits = masks[:, columns >> 3] >> (columns & 7).astype(np.uint8) & 1
    return _halve(bits * np.sqrt(design.frequencies[: len(columns)]), np.arange(len(masks)))


def _halve(points: np.ndarray, numbers: np.ndarray) -> list[np.ndarray]:
    """Cut the points across their principal axis, until each part fits a block."""
    blocks = -(-len(numbers) // LANES)
    if blocks == 1:
        return [numbers]
    centred = points[numbers] - points[numbers].mean(axis=0)
    place = centred @ centred[0]
    for _ in range(POWER_STEPS):
        place = centred @ (place @ centred)
    ordered, cut = numbers[np.argsort(place)], len(numbers) * (blocks // 2) // blocks
    return _halve(points, ordered[:cut]) + _halve(points, ordered[cut:])
