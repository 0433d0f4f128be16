from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.model_selection import (
    PredefinedSplit,
    cross_val_predict,
)
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from threadpoolctl import threadpool_info, threadpool_limits

from termsieve import FilterSelector, TermClassifier, TermCounter
from termsieve.classifier import LinearModel, training
from termsieve.classifier.sizes import ALL_TERMS, smallest_within


def test_it_takes_the_smallest_size_that_is_within_reach(quick, one_label):
    choice = quick(within=3, sizes=[1, 4, 30, 200]).fit(*one_label).findings_.choice
    close = choice.curve["k"][choice.curve["f1"] >= choice.all_terms_f1 - 3]
    assert 1 < choice.k == close.min() < choice.candidates


def test_if_no_size_is_within_reach_the_largest_is_kept(quick, one_label):
    choice = quick(sizes=[1, 2]).fit(*one_label).findings_.choice
    assert choice.k == 2 and "No size" in choice.in_words()
    choice = quick(sizes=[1, 10**6]).fit(*one_label).findings_.choice
    assert choice.k == len(TermCounter(stop_words=None, symbols=True).fit(one_label[0]).vocabulary_)
    assert "No smaller size" in choice.in_words()


def test_the_default_search_finds_planted_terms(planted):
    model = TermClassifier(folds=2).fit(planted(spade=10, whisk=10, anvil=10))
    assert sorted(model.terms_) == ["anvil", "spade", "whisk"]


def test_a_point_is_not_spent_on_terms_that_cost_next_to_nothing():
    # Each category has five terms of its own, which are enough. The other 990 are noise.
    counts = np.random.default_rng(0).poisson(0.01, (2000, 1000))
    counts[:, :10] = 3 * np.eye(10, dtype=int)[np.arange(2000) % 10]
    for within, k in [(1, 200), (2, 10)]:
        model = TermClassifier(within=within, method="ig", folds=2).fit(counts, np.arange(2000) % 2)
        assert len(model.terms_) == k


def test_the_search_ends_at_the_boundary_and_never_goes_below_a_failure():
    sizes = [2, 3, 5, 10, 20, 30, 50]
    for first, boundary, small in product(range(len(sizes)), [*sizes, ALL_TERMS], [0, 1]):
        losses = {size: small if size >= boundary else 2 for size in sizes}
        assert smallest_within(sizes, first, losses.get, 1) == boundary
    lucky = dict(zip(sizes, [0, 0, 2, 2, 0, 0, 0], strict=True))
    assert smallest_within(sizes, 5, lucky.get, 1) == 20
    assert smallest_within([], 0, lucky.get, 1) == ALL_TERMS


def test_every_figure_is_that_of_a_plain_cross_validation(one_label, monkeypatch):
    texts, y = np.array(one_label[0], dtype=object), one_label[1]
    folds = PredefinedSplit(np.arange(len(y)) % 3)
    monkeypatch.setattr(training, "deal", lambda *_: folds.test_fold)
    findings = TermClassifier(8, method="ig", sizes=[8]).fit(texts, y).findings_
    choice, counter = findings.choice, TermCounter(stop_words=None, symbols=True)
    for figure, steps in [
        (choice.f1, (counter, FilterSelector("ig", 8, "round-robin"), LinearModel())),
        (choice.all_terms_f1, (counter, LinearModel())),
        (choice.pipeline_f1, (TfidfVectorizer(), LinearSVC())),
        (
            choice.commonest_f1,
            (DummyClassifier(strategy="constant", constant=pd.Series(y).mode()[0]),),
        ),
    ]:
        predicted = cross_val_predict(make_pipeline(*steps), texts, y, cv=folds)
        assert figure == pytest.approx(100 * f1_score(y, predicted, average="macro"))
    assert choice.f1 == findings.held_out.macro_f1 == choice.curve["f1"].item()
    assert choice.cost > 0


def test_a_corpus_of_signs_has_no_pipeline_to_compare_with(quick):
    texts = [sign + "!" * n for sign in "☺☹" for n in range(6)]
    choice = quick(2).fit(texts, [*"aaaaaabbbbbb"]).findings_.choice
    assert (choice.f1, choice.pipeline_f1) == (100, None) and "scikit" not in choice.in_words()


def test_greedy_gets_the_measure_and_a_quick_start_among_many_categories(quick, planted):
    def parameters(table, k, **options):
        return (
            quick(k, method="greedy", **options).fit(table).findings_.selection.method["parameters"]
        )

    few = parameters(planted(spade=6, whisk=6), 2, measure="micro_f1")
    assert (few["measure"], few["one_by_one"]) == ("micro_f1", 50)
    many = planted(**{f"{n} {n + 100} {n + 200}": 4 for n in range(30)})
    assert [parameters(many, k)["one_by_one"] for k in (30, 100)] == [50, 0]


@pytest.mark.slow
def test_the_model_does_not_depend_on_the_workers(model, one_label):
    other = clone(model).set_params(n_jobs=2).fit(*one_label)
    assert other.findings_.choice.in_words() == model.findings_.choice.in_words()
    assert other.explain(one_label[0]).equals(model.explain(one_label[0]))


def test_training_keeps_blas_to_one_thread(quick, one_label):
    threads = set()

    def watched(c):
        threads.update(pool["num_threads"] for pool in threadpool_info())
        return c.A

    with threadpool_limits(2):
        quick(10, method=FilterSelector(watched, merge="round-robin")).fit(*one_label)
    assert threads == {1}


def test_on_noise_it_claims_no_more_than_chance(quick):
    counts = sparse.csr_array(np.random.default_rng(0).poisson(0.2, (200, 2000)))
    with pytest.warns(UserWarning, match="near chance"):
        model = quick(50, folds=5).fit(counts, np.arange(200) % 2)
    assert abs(model.findings_.choice.f1 - 50) < 10
    assert model.predict_proba(counts).max(axis=1).mean() < 0.65
