from itertools import product
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import special

from termsieve.classifier.assessment import Assessment
from termsieve.classifier.linear import confidence, decide, fit_sharpness, probabilities
from termsieve.classifier.sizes import ALL_TERMS, choose


@pytest.mark.parametrize("label_count", ["one", "at least one", "any"])
def test_the_factor_that_drew_the_labels_is_found(label_count):
    random = np.random.default_rng(0)
    margins = random.normal(size=(5000, 3))
    if label_count == "one":
        truth = decide(2 * margins + random.gumbel(size=margins.shape), "one")
    else:
        truth = random.random(margins.shape) < special.expit(2 * margins)
    kept = truth.any(axis=1) | (label_count == "any")
    assert fit_sharpness(margins[kept], truth[kept], label_count) == pytest.approx(2, abs=0.1)


@pytest.mark.parametrize("label_count", ["at least one", "any"])
def test_chances_of_several_labels_equal_a_sum_over_all_sets(label_count):
    logits = np.random.default_rng(0).normal(-1, 2, size=(20, 3))
    sets = np.array(list(product([False, True], repeat=3)))[int(label_count != "any") :]
    yes = special.expit(logits)[:, None]
    chances = np.where(sets, yes, 1 - yes).prod(axis=2)
    chances /= chances.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(probabilities(logits, label_count), chances @ sets)
    np.testing.assert_allclose(confidence(logits, label_count), chances.max(axis=1))


def test_a_few_right_answers_do_not_make_it_certain():
    margins = np.array([[1.0, -1.0], [-1.0, 1.0]] * 3)
    sharpness = fit_sharpness(margins, margins > 0, "one")
    assert confidence(sharpness * margins, "one").max() == pytest.approx(11 / 12, abs=1e-3)


def test_the_calibration_error_by_hand():
    truth, chosen = (np.eye(2, dtype=bool)[rows] for rows in ([0, 0, 1, 1], [0, 1, 1, 1]))
    answers = pd.DataFrame({"confidence": [0.6, 0.6, 0.9, 1.0], "because": "oil"})
    found = Assessment.of(truth, chosen, np.array(["a", "b"]), answers, None)
    assert found.calibration_error == pytest.approx((10 + 5) / 2)
    assert found.by_category["taken_for"].tolist() == [[("b", 1)], []]


def test_the_luck_of_one_fold_is_not_claimed():
    def totals(*hits):
        return np.array([[[right], [10], [10]] for right in hits])

    def choice(tried):
        corpus = SimpleNamespace(categories=["a"], groups=None)
        candidates = SimpleNamespace(vocabulary=lambda: range(99), given=corpus, corpus=corpus)
        trials = SimpleNamespace(totals=tried, folds=range(3), run=list, candidates=candidates)
        recipe = SimpleNamespace(k=None, within=1, sizes=[5, 50], measure="micro_f1")
        return choose(trials, recipe)[0]

    # Size 5 draws level with all terms only through fold 0, so the others give that fold size 50.
    lucky = choice({5: totals(10, 7, 7), 50: totals(8, 8, 8), ALL_TERMS: totals(8, 8, 8)})
    assert (lucky.k, lucky.f1) == (5, pytest.approx(100 * (8 + 7 + 7) / 30))
    assert "quote 73.3%" in lucky.in_words()
    # Nor is the F1 of a larger size.
    steady = choice({5: totals(8, 8, 8), 50: totals(10, 10, 10), ALL_TERMS: totals(6, 9, 9)})
    assert (steady.k, steady.f1) == (5, pytest.approx(80))
