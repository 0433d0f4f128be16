import warnings
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from sklearn.feature_selection import RFECV
from sklearn.model_selection import KFold, PredefinedSplit, RepeatedStratifiedKFold, ShuffleSplit
from sklearn.svm import LinearSVC

import termsieve
from termsieve.comparison.folds import assign_folds, with_duplicates_grouped
from termsieve.corpora import Corpus

compare = partial(termsieve.compare, sizes=5, classifiers="nb", n_jobs=1, cache=False)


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


@pytest.mark.parametrize(
    "splitter",
    [KFold(2, shuffle=True), ShuffleSplit(2), RepeatedStratifiedKFold(n_splits=2, n_repeats=2)],
)
def test_a_splitter_without_a_seed_of_its_own_follows_ours(texts, splitter):
    first, again, other = (
        compare(texts, "chi", folds=splitter, seed=seed).predictions("chi", 5) for seed in (1, 1, 2)
    )
    assert first.equals(again) and not first.equals(other)
    assert splitter.random_state is None


def test_so_does_a_splitter_inside_a_method(texts):
    unseeded, seeded = (
        RFECV(LinearSVC(), step=8, cv=ShuffleSplit(1, random_state=seed)) for seed in (None, 3)
    )
    terms = compare(texts, {"unseeded": unseeded, "seeded": seeded}, folds=4, seed=3).scores[
        "terms"
    ]
    assert terms[:4].tolist() == terms[4:].tolist()


@pytest.mark.parametrize("as_counts", [False, True])
def test_copies_in_different_folds_are_warned_of_where_they_matter(texts, as_counts):
    def run(rows, empty=0, **options):
        X = np.append(texts[0][rows], [""] * empty)
        y = np.append(texts[1][rows], ["a"] * empty)
        compare((termsieve.TermCounter().fit_transform(X) if as_counts else X, y), "chi", **options)

    twice = np.tile(np.arange(120), 2)
    for folds in (None, KFold(2)):
        with pytest.warns(UserWarning, match=r'\d\d% of the tested .* groups="duplicates"'):
            run(twice, folds=folds)
    with warnings.catch_warnings(action="error"):
        run(twice, groups="duplicates")
        run(twice, folds=PredefinedSplit(np.arange(240) // 120))
        run(twice[:122], empty=30)
