import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import f1_score, precision_score, recall_score

from termsieve.measures import (
    MEASURES,
    dimension_reduction_rate,
    f1_of,
    macro_f1,
    micro_f1,
    outcomes,
)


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
    totals = outcomes(truth, predicted).sum(axis=0)
    for measure in MEASURES:
        expected = f1_score(truth, predicted, average=measure.removesuffix("_f1"))
        assert f1_of(totals, measure) == pytest.approx(expected)


def test_reduction_rate_by_hand():
    assert dimension_reduction_rate([20, 100], [0.5, 0.8]) == pytest.approx((2.5 + 0.8) / 2)
    with pytest.raises(ValueError, match="one result for each size"):
        dimension_reduction_rate([20, 100], [0.5])
