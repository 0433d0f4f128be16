"""How alike the selections of different folds are."""

from itertools import combinations

import numpy as np


def stability(selections: list[np.ndarray], n_terms: int) -> dict[str, float]:
    """Over all pairs of selections, the mean of Jaccard's index and of Kuncheva's (2007).

    Kuncheva's index is the overlap beyond that of two random choices: 0 by chance, 1 if equal.
    """
    jaccard, kuncheva = [], []
    for first, second in combinations(selections, 2):
        shared = len(np.intersect1d(first, second))
        either = len(first) + len(second) - shared
        by_chance = len(first) * len(second) / n_terms
        room = (len(first) + len(second)) / 2 - by_chance
        jaccard.append(shared / either if either else 1.0)
        kuncheva.append((shared - by_chance) / room if room else 1.0)
    return {"jaccard": float(np.mean(jaccard)), "kuncheva": float(np.mean(kuncheva))}
