"""Folds for a corpus that may be small, uneven or full of copies."""

import warnings
from dataclasses import replace

import numpy as np

from termsieve._options import option
from termsieve.comparison import assign_folds, group_numbers, with_duplicates_grouped
from termsieve.corpora import Corpus


def deal(corpus: Corpus, folds: int, seed: int) -> np.ndarray:
    """The fold of each document. Groups stay together, and so do copies wherever they can."""
    with_copies = with_duplicates_grouped(corpus)
    may_join = corpus.groups is None or not _swallows_groups(with_copies, corpus, folds)
    if may_join and (fold_of := _usable_folds(with_copies, folds, seed)) is not None:
        return fold_of
    if (fold_of := _usable_folds(corpus, folds, seed)) is not None:
        warnings.warn(
            "So many documents are copies that they cannot be kept in one fold each. The model is "
            "tested on copies of what it has seen, so its F1 and its confidence are too high.",
            stacklevel=2,
        )
        return fold_of
    needed = "documents" if corpus.groups is None else f"groups of {option('groups')}"
    raise ValueError(
        "A model is judged and calibrated on held-out documents, which takes two categories with "
        f"at least two {needed} each."
    )


def _swallows_groups(with_copies: Corpus, corpus: Corpus, folds: int) -> bool:
    """Whether shared texts, such as "Thanks", join the groups into one too large for a fold."""
    joined, before = (np.bincount(group_numbers(one)).max() for one in (with_copies, corpus))
    return joined > 2 * max(before, len(corpus.split) / folds)


def _usable_folds(corpus: Corpus, folds: int, seed: int) -> np.ndarray | None:
    """None if no fold could test what the others teach."""
    group_of = group_numbers(corpus)
    if not group_of.any():
        return None
    grouped = replace(corpus, groups=group_of)
    fold_of = assign_folds(grouped, min(folds, int(group_of.max()) + 1), seed)
    fold_of = np.unique(fold_of, return_inverse=True)[1]  # a fold may have stayed empty
    members = corpus.membership
    parts = [members[fold_of == fold] for fold in range(fold_of.max() + 1)]
    folds_with = np.sum([part.any(axis=0) for part in parts], axis=0)
    folds_without = np.sum([~part.all(axis=0) for part in parts], axis=0)
    testable = ((folds_with > 1) & (folds_without > 1)).sum()
    return fold_of if testable >= (2 if corpus.y.ndim == 1 else 1) else None
