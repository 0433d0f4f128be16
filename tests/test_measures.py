import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import f1_score, precision_score, recall_score

from termsieve.comparison.intervals import Bootstrap, estimate
from termsieve.measures import dimension_reduction_rate, macro_f1, micro_f1


def test_macro_f1_is_not_the_mean_of_f1():
    truth, predicted = list("aaab"), list("abbb")
    # Precision (1 + 1/3) / 2 and recall (1/3 + 1) / 2.
    assert macro_f1(truth, predicted) == pytest.approx(2 / 3)
    assert f1_score(truth, predicted, average="macro") == pytest.approx(1 / 2)


@pytest.mark.parametrize("shape", [(50,), (50, 4)])
def test_against_scikit_learn(shape):
    truth, predicted = np.random.default_rng(0).integers(
        4 if len(shape) == 1 else 2, size=(2, *shape)
    )
    predicted[predicted == 3] = 0  # a category that is never predicted
    options = {"average": "macro", "zero_division": 0}
    parts = [measure(truth, predicted, **options) for measure in (precision_score, recall_score)]
    assert macro_f1(truth, predicted) == pytest.approx(stats.hmean(parts))
    assert micro_f1(truth, predicted) == pytest.approx(f1_score(truth, predicted, average="micro"))


def test_reduction_rate_by_hand():
    assert dimension_reduction_rate([20, 100], [0.5, 0.8]) == pytest.approx((2.5 + 0.8) / 2)
    with pytest.raises(ValueError, match="one result for each size"):
        dimension_reduction_rate([20, 100], [0.5])


def test_interval_of_a_mean_matches_the_normal_one():
    values = np.random.default_rng(0).random((900, 1))
    mean, low, high = estimate(Bootstrap(900).totals(values)[:, 0] / 900)
    assert mean == pytest.approx(values.mean())
    assert (low, high) == pytest.approx(
        stats.norm.interval(0.95, mean, values.std() / 30), abs=2e-3
    )


def test_two_methods_face_the_same_resamples():
    values = np.random.default_rng(0).random((100, 1))
    first, second = Bootstrap(100).totals(values + 1), Bootstrap(100).totals(values)
    assert estimate((first - second)[:, 0]) == pytest.approx((100, 100, 100))
