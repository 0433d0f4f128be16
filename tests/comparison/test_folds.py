from dataclasses import replace

import numpy as np
import pytest

from termsieve.comparison.folds import assign_folds, with_duplicates_grouped
from termsieve.corpora import Corpus


def corpus_of(labels, groups=None, texts=None):
    categories = np.arange(labels.shape[1]) if labels.ndim == 2 else np.unique(labels)
    split = np.full(len(labels), "train")
    return Corpus("invented", None, labels, categories, None, split, "", texts, groups)


@pytest.mark.parametrize("seed", range(5))
def test_every_category_is_spread_and_unlabelled_rows_are_dealt(seed):
    labels = np.random.default_rng(seed).random((300, 4)) < [0.5, 0.2, 0.05, 0.03]
    fold_of = assign_folds(corpus_of(labels), 5, seed)
    held = np.array([labels[fold_of == fold].sum(axis=0) for fold in range(5)])
    assert np.ptp(held, axis=0).max() <= 2
    assert np.ptp(np.bincount(fold_of)) <= 1


@pytest.mark.parametrize("seed", range(5))
def test_no_group_is_divided(seed):
    generator = np.random.default_rng(seed)
    groups = generator.integers(40, size=300)
    fold_of = assign_folds(corpus_of(groups % 3, groups), 4, seed)
    assert len(set(zip(groups, fold_of, strict=True))) == len(set(groups))
    assert len(set(zip(groups % 3, fold_of, strict=True))) == 12


def test_a_category_smaller_than_the_folds_goes_to_as_many_as_it_can():
    labels = np.array([0] * 20 + [1] * 2)
    assert len(set(assign_folds(corpus_of(labels), 5)[20:])) == 2


def test_duplicates_join_their_groups():
    texts = np.array(["a b", "a  b", "c", "d", "e"], dtype=object)
    corpus = corpus_of(np.zeros(5), texts=texts)
    assert with_duplicates_grouped(corpus).groups.tolist() == [0, 0, 1, 2, 3]
    by_author = replace(corpus, groups=np.array(["x", "y", "y", None, None]))
    assert with_duplicates_grouped(by_author).groups.tolist() == [0, 0, 0, 1, 2]
