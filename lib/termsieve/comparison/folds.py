"""Which documents train and which test."""

import warnings
from copy import copy
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.base import clone
from sklearn.model_selection import PredefinedSplit, StratifiedKFold

from termsieve._options import is_whole
from termsieve.corpora import Corpus
from termsieve.filters import as_counts

DEFAULT_FOLDS = 5
# Most real corpora have a few copies. They are worth a warning above this share of the tests.
MOST_COPIES = 0.05


def train_and_test_rows(corpus: Corpus, folds: Any, seed: int) -> list[tuple[np.ndarray, ...]]:
    """The rows of each fold; the corpus's own split, if it has one and no folds are asked for."""
    if folds is None and (corpus.split == "test").any():
        return [(np.flatnonzero(corpus.split == "train"), np.flatnonzero(corpus.split == "test"))]
    if _is_splitter(folds):
        divisions = list(_seeded(copy(folds), seed).split(corpus.X, corpus.y, corpus.groups))
    else:
        fold_of = assign_folds(corpus, DEFAULT_FOLDS if folds is None else folds, seed)
        tests = (fold_of == fold for fold in range(fold_of.max() + 1))
        divisions = [(np.flatnonzero(~test), np.flatnonzero(test)) for test in tests]
    if not isinstance(folds, PredefinedSplit):  # whoever placed each document has decided this
        _warn_of_copies(corpus, divisions)
    return divisions


def seeded_clone(estimator: Any, seed: int) -> Any:
    """A clone whose own splitters, such as the `cv` of a search, follow `seed` too."""
    cloned = clone(estimator)
    for splitter in filter(_is_splitter, cloned.get_params().values()):
        _seeded(splitter, seed)
    return cloned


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
    content_of, group_of = pd.factorize(_contents(corpus))[0], group_numbers(corpus)
    # Groups that share a content become one.
    n = len(group_of)
    links = sparse.csr_array((np.ones(n), (group_of, n + content_of)), shape=(2 * n, 2 * n))
    return replace(corpus, groups=connected_components(links, directed=False)[1][group_of])


def _is_splitter(value: Any) -> bool:
    """Whether it divides rows as scikit-learn's splitters do."""
    return hasattr(value, "split") and not isinstance(value, str | bytes)


def _seeded(splitter: Any, seed: int) -> Any:
    """The splitter itself, with `seed` for an unset `random_state`."""
    if getattr(splitter, "random_state", seed) is None:
        splitter.random_state = seed
    return splitter


def _contents(corpus: Corpus) -> np.ndarray:
    """For each document, bytes that only its copies share."""
    if corpus.counts is None:
        contents = [" ".join(str(text).split()).encode(errors="replace") for text in corpus.X]
    else:
        counts = as_counts(corpus.counts)
        entries = np.column_stack([counts.indices, counts.data])
        contents = [entries[start:end].tobytes() for start, end in pairwise(counts.indptr)]
    return np.array(contents, dtype=object)


def _warn_of_copies(corpus: Corpus, divisions: list[tuple[np.ndarray, ...]]) -> None:
    contents = _contents(corpus)
    content_of, is_empty = pd.factorize(contents)[0], contents == b""
    seen = [
        np.isin(content_of[test], content_of[train]) & ~is_empty[test] for train, test in divisions
    ]
    if (share := np.concatenate(seen).mean()) > MOST_COPIES:
        warnings.warn(
            f"In {corpus.name}, {share:.0%} of the tested documents have a copy among the training "
            'documents of their fold, which raises F1. Pass groups="duplicates", with a number of '
            "folds or a splitter that keeps groups together.",
            stacklevel=4,
        )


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
