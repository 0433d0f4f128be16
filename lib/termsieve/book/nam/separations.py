"""Other ways to read sep(c), the separation by which ExFCFS divides."""

from functools import partial
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer

from termsieve.book.nam.ablation import separation_only
from termsieve.filters import Category, Score, exfcfs, fcfs, ocfs, separation


def square_root(c: Category) -> np.ndarray:
    """A ratio of distances, in place of their squares."""
    return fcfs(c) / (c.n_c * np.sqrt(separation(c)))


def between_only(c: Category) -> np.ndarray:
    """The between-category scatter, not divided by the scatter within."""
    return fcfs(c) / (c.n_c * c.n_c * ocfs(c).sum())


def inverted(c: Category) -> np.ndarray:
    """Within-category over between-category scatter."""
    return fcfs(c) * separation(c) / c.n_c


def for_each_term(counts: sparse.csr_array, labels: np.ndarray) -> np.ndarray:
    """Each term has its own separation. Its squared gap then cancels, and its spread remains."""
    weights = sparse.csr_array(TfidfTransformer(sublinear_tf=True).fit_transform(counts))
    values = []
    for category in np.unique(labels):
        inside = labels == category
        n_c, smoothed_tf = inside.sum(), counts[inside].sum(axis=0) + 1
        spread = weights[inside].power(2).sum(axis=0) - weights[inside].sum(axis=0) ** 2 / n_c
        values.append(smoothed_tf / smoothed_tf.sum() * spread / n_c**2)
    return np.max(values, axis=0)


SEPARATIONS: dict[str, Any] = {
    "without its own n_c": separation_only,
    "square root": square_root,
    "between-category scatter alone": between_only,
    "inverted": inverted,
    "for each term": for_each_term,
}


def random_separations(draws: int) -> dict[str, Score]:
    """ExFCFS with each category's scores multiplied by e to a standard normal number."""
    return {f"random {draw}": partial(_with_random_factor, draw=draw) for draw in range(draws)}


def _with_random_factor(c: Category, draw: int) -> np.ndarray:
    # A score is not told its category's name, but the papers' categories all differ in size.
    return exfcfs(c) * np.random.RandomState([draw, int(c.n_c)]).lognormal()
