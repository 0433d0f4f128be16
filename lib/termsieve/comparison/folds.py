"""Which documents train and which test."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.model_selection import StratifiedKFold

from termsieve._options import is_whole
from termsieve.corpora import Corpus

DEFAULT_FOLDS = 5


def train_and_test_rows(corpus: Corpus, folds: Any, seed: int) -> list[tuple[np.ndarray, ...]]:
    """The rows of each fold; the corpus's own split, if it has one and no folds are asked for."""
    if folds is None and (corpus.split == "test").any():
        return [(np.flatnonzero(corpus.split == "train"), np.flatnonzero(corpus.split == "test"))]
    if hasattr(folds, "split") and not isinstance(folds, str):
        return list(folds.split(corpus.X, corpus.y, corpus.groups))
    fold_of = assign_folds(corpus, DEFAULT_FOLDS if folds is None else folds, seed)
    return [
        (np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold))
        for fold in range(fold_of.max() + 1)
    ]


def assign_folds(corpus: Corpus, folds: int, seed: int = 0) -> np.ndarray:
    """The fold of each document. Every category is spread over the folds, and no group is."""
    if not is_whole(folds, 2):
        raise ValueError(
            f"folds must be a whole number, at least 2, or a scikit-learn splitter, not {folds!r}."
        )
    members, group_of = corpus.membership, group_numbers(corpus)
    if (n_groups := group_of.max() + 1) < folds:
        unit = "documents" if corpus.groups is None else "groups"
        raise ValueError(f"{corpus.name} has {n_groups} {unit}, too few for {folds} folds.")
    sizes = members.sum(axis=0)
    if corpus.groups is None and corpus.y.ndim == 1 and sizes[sizes > 0].min() >= folds:
        splitter = StratifiedKFold(folds, shuffle=True, random_state=seed)
        fold_of = np.empty(len(members), int)
        for fold, (_, test) in enumerate(splitter.split(members, members.argmax(axis=1))):
            fold_of[test] = fold
        return fold_of
    by_group = sparse.csr_array((np.ones(len(group_of), int), (group_of, np.arange(len(group_of)))))
    held = (by_group @ sparse.csr_array(members, dtype=int)).toarray()
    return _deal(held, np.bincount(group_of), folds, seed)[group_of]


def group_numbers(corpus: Corpus) -> np.ndarray:
    """Each document's group as a number from 0. A document without a group is one of its own."""
    if corpus.groups is None:
        return np.arange(len(corpus.split))
    numbers = pd.factorize(corpus.groups)[0]
    alone = numbers < 0
    numbers[alone] = numbers.max() + 1 + np.arange(alone.sum())
    return numbers


def with_duplicates_grouped(corpus: Corpus) -> Corpus:
    """The corpus with equal documents in one group, so that none is tested after being seen."""
    if corpus.counts is None:
        contents = [" ".join(str(text).split()).encode(errors="replace") for text in corpus.X]
    else:
        rows = sparse.lil_array(corpus.counts)
        contents = [repr(entries).encode() for entries in zip(rows.rows, rows.data, strict=True)]
    content_of, group_of = pd.factorize(np.array(contents, dtype=object))[0], group_numbers(corpus)
    # Groups that share a content become one.
    n = len(contents)
    links = sparse.csr_array((np.ones(n), (group_of, n + content_of)), shape=(2 * n, 2 * n))
    return replace(corpus, groups=connected_components(links, directed=False)[1][group_of])


def _deal(held: np.ndarray, sizes: np.ndarray, folds: int, seed: int) -> np.ndarray:
    """Rare categories first: each of their groups goes to the fold that has the least of them."""
    # The legacy generator's stream is frozen, so the folds are the same on any NumPy.
    shuffled = np.random.RandomState(seed).permutation(len(held))
    held = np.column_stack([held, sizes])  # the last column also deals groups with no category
    fold_of = np.full(len(held), -1)
    dealt = np.zeros((folds, held.shape[1]), int)
    for category in [*np.argsort(held[:, :-1].sum(axis=0), stable=True), -1]:
        waiting = shuffled[(held[shuffled, category] > 0) & (fold_of[shuffled] < 0)]
        for group in waiting[np.argsort(-held[waiting, category], stable=True)]:
            fold_of[group] = fold = np.lexsort((dealt[:, -1], dealt[:, category]))[0]
            dealt[fold] += held[group]
    return fold_of
