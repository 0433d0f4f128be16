import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy import sparse
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import accuracy_score, f1_score, precision_recall_fscore_support
from sklearn.pipeline import make_pipeline

from termsieve.genetic.fitness import (
    CLASSIFIERS,
    MaxEnt,
    f1_and_accuracy,
    fit_classifier,
    make_classifier,
)

RNG = np.random.default_rng(0)
Y = RNG.integers(3, size=90)
X = (RNG.random((90, 12)) < 0.1 + 0.7 * (np.arange(12) % 3 == Y[:, None])).astype(int)

PAPER = {
    "svm": {"C": 0.01, "dual": True, "tol": 1e-4, "loss": "squared_hinge", "penalty": "l2"},
    "maxent": {"C": 1, "tol": 1e-4},
    "sgd": {"loss": "hinge", "alpha": 1e-4, "eta0": 0.01, "learning_rate": "constant"},
}


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_the_settings_are_the_papers(name):
    assert PAPER[name].items() <= make_classifier(name).get_params().items()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("model", [make_classifier("maxent"), MaxEnt(), MaxEnt(C=0.1)])
def test_maxent_penalises_its_intercept_and_never_warns(model):
    signs = np.where(Y == 0, 1, -1)
    model.fit(sparse.csr_array(X), signs)
    # At the optimum, each weight and the intercept equal the pull of the loss on them.
    pull = model.C * signs / (1 + np.exp(signs * model.decision_function(X)))
    np.testing.assert_allclose(model.coef_[0], pull @ X, atol=1e-3)
    np.testing.assert_allclose(model.intercept_, pull.sum(), atol=1e-3)
    np.testing.assert_array_equal(model.predict(X) == 1, model.predict_proba(X)[:, 1] > 0.5)


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(ValueError, match=r"'smo'.*svm, maxent, sgd"):
        make_classifier("smo")


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_three_classes_from_dense_rows_or_wide_indices_alike(name):
    wide = sparse.csr_array(X)
    wide.indices, wide.indptr = wide.indices.astype(np.int64), wide.indptr.astype(np.int64)
    labels = np.array(["a", "b", "c"])[Y]
    dense, other = (fit_classifier(name, rows, labels) for rows in (X, wide))
    assert np.array_equal(dense.decision_function(X), other.decision_function(X))
    assert dense.score(X, labels) > 0.9
    assert wide.indices.dtype == np.int64


@pytest.mark.parametrize(("own", "expected"), [(None, 5), (1, 1)])
def test_only_unset_seeds_are_set_and_only_on_a_clone(own, expected):
    given = make_pipeline(RandomForestClassifier(2, random_state=own))
    assert fit_classifier(given, X, Y, seed=5)[0].random_state == expected
    assert given[0].random_state == own
    assert not hasattr(given[0], "estimators_")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["svm", "maxent"])
def test_fits_in_threads_are_those_in_series(planted, name):
    rows, labels = planted(rows=400)

    def weights(seed):
        return fit_classifier(name, rows, labels, seed).coef_

    filters = list(warnings.filters)
    with ThreadPoolExecutor(4) as threads:
        np.testing.assert_array_equal(
            list(threads.map(weights, range(8))), list(map(weights, range(8)))
        )
    assert warnings.filters == filters


@pytest.mark.parametrize("n_classes", [3, 10])
def test_macro_f1_is_rounded_as_in_the_searches_that_users_have_saved(n_classes):
    """The last bit breaks ties between masks, so it steers a search."""
    truth, *rows = np.random.default_rng(0).integers(n_classes, size=(30, 200))
    for row, (found, _) in zip(
        rows, f1_and_accuracy(truth, np.array(rows), n_classes), strict=True
    ):
        precision = recall = 0.0
        for label in range(n_classes):
            hits = np.sum((row == label) & (truth == label))
            precision += hits / np.sum(row == label)
            recall += hits / np.sum(truth == label)
        assert found == 2 * precision * recall / (precision + recall) / n_classes


def test_f1_by_hand():
    # Precision 2/3 and recall 2/4 for class 1; three of six right.
    found = f1_and_accuracy(np.array([1, 1, 1, 1, 0, 0]), np.array([1, 1, 0, 0, 1, 0]), 2)
    assert found == pytest.approx([4 / 7, 0.5])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("n_classes", [2, 4])
def test_f1_against_scikit_learn_even_where_a_class_is_never_predicted(n_classes):
    rng = np.random.default_rng(1)
    truth = rng.integers(n_classes, size=40)
    rows = np.array([*rng.integers(n_classes, size=(4, 40)), truth, 0 * truth])
    for predicted, found in zip(rows, f1_and_accuracy(truth, rows, n_classes), strict=True):
        precision, recall, *_ = precision_recall_fscore_support(
            truth, predicted, average="macro", zero_division=0
        )
        macro = 2 * precision * recall / (precision + recall)
        f1 = f1_score(truth, predicted) if n_classes == 2 else macro
        assert found == pytest.approx([f1, accuracy_score(truth, predicted)])
