from itertools import product

import numpy as np
import pytest
from scipy import special
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.svm import LinearSVC

from termsieve import TermCounter
from termsieve.classifier import LinearModel
from termsieve.classifier.linear import confidence, decide, fit_sharpness, probabilities


@pytest.mark.parametrize("kept", [["acq", "crude", "earn", "trade"], ["crude", "earn"], None])
def test_the_weights_are_scikit_learns_but_for_the_rounding(articles, kept):
    rows = articles if kept is None else articles[articles["categories"].isin(kept)]
    members = rows["categories"].str.get_dummies("|").to_numpy(dtype=bool)
    counts = TermCounter(min_df=0.1).fit_transform(rows["text"])
    model = LinearModel("one" if kept else "at least one").fit(counts, members)
    exact = TfidfTransformer(sublinear_tf=True).fit(counts)
    np.testing.assert_array_equal(model.idf_, (2 * exact.idf_).round() / 2)
    exact.idf_ = model.idf_
    vectors = exact.transform(counts).toarray()
    for weights, margins, inside in zip(
        model.coef_, model.margins(model.vectors(counts)).T, members.T, strict=True
    ):
        importance = np.where(inside, ((~inside).sum() / inside.sum()) ** 0.25, 1)
        svm = LinearSVC(C=0.5).fit(vectors, inside, sample_weight=importance / importance.min())
        gaps = np.abs(weights - svm.coef_[0])
        assert (gaps < np.where(weights, 0.12, 0.25)).all() and gaps.mean() < 0.08
        assert np.abs(margins - svm.decision_function(vectors)).mean() < 0.06


def test_the_weights_are_sparse_but_every_term_keeps_one(articles):
    counts = TermCounter(min_df=0.05).fit_transform(articles["text"])
    weights = LinearModel("any").fit(counts, articles["categories"].str.get_dummies("|")).coef_
    assert 0.2 < (weights == 0).mean() < 0.8 and weights.any(axis=0).all()
    assert len(np.unique(np.abs(weights))) <= 27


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
