"""Çatak's three classifiers as scikit-learn estimators, and his two measures."""

import warnings
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import LinearSVC

CLASSIFIERS = ("svm", "maxent", "sgd")
# "sgd" keeps the paper's learning rate constant. scikit-learn's default schedule ignores that rate.
SGD_SCHEDULES = {"sgd": "constant", "sgd-optimal": "optimal"}
NAMED_CLASSIFIERS = (*CLASSIFIERS, "sgd-optimal")

SVM_COST, MAXENT_COST, DUAL_TOLERANCE = 0.01, 1.0, 1e-4
MAX_SWEEPS = 1000
SGD_LEARNING_RATE, SGD_REGULARISATION = 0.01, 1e-4
# The paper names no stopping rule. The scikit-learn of its day had none, and made five passes.
SGD_EPOCHS = 5


def make_classifier(name: str, seed: int = 0) -> BaseEstimator:
    """One of `NAMED_CLASSIFIERS`, with the paper's settings."""
    shared = {"max_iter": MAX_SWEEPS, "random_state": seed}
    if name == "svm":
        return LinearSVC(C=SVM_COST, dual=True, tol=DUAL_TOLERANCE, **shared)
    if name == "maxent":
        return LogisticRegression(
            C=MAXENT_COST, solver="liblinear", dual=True, tol=DUAL_TOLERANCE, **shared
        )
    if name in SGD_SCHEDULES:
        return SGDClassifier(
            alpha=SGD_REGULARISATION,
            learning_rate=SGD_SCHEDULES[name],
            eta0=SGD_LEARNING_RATE,
            max_iter=SGD_EPOCHS,
            tol=None,
            random_state=seed,
        )
    raise ValueError(f"Unknown classifier {name!r}: choose from {', '.join(NAMED_CLASSIFIERS)}.")


def fit_classifier(classifier: str | BaseEstimator, X: Any, y: np.ndarray, seed: int = 0) -> Any:
    """Fit a named classifier, or a clone of an estimator with its unset seeds set to `seed`."""
    if isinstance(classifier, str):
        model = make_classifier(classifier, seed)
        if classifier == "maxent" and len(np.unique(y)) > 2:
            model = OneVsRestClassifier(model)
        # SGD learns its intercept at another rate on dense input; liblinear needs 32-bit indices.
        X = sparse.csr_array(X, dtype=np.float64)
        X.indices, X.indptr = sparse.safely_cast_index_arrays(X, np.int32)
        with warnings.catch_warnings():
            # The cap on sweeps is part of these classifiers, and the caller cannot raise it.
            warnings.simplefilter("ignore", ConvergenceWarning)
            return model.fit(X, y)
    model = clone(classifier)
    unseeded = [
        name
        for name, value in model.get_params().items()
        if name.rpartition("__")[2] == "random_state" and value is None
    ]
    return model.set_params(**dict.fromkeys(unseeded, seed)).fit(X, y)


def f1_and_accuracy(truth: np.ndarray, predicted: np.ndarray, n_classes: int) -> np.ndarray:
    """F1 and accuracy, along the last axis, for each row of `predicted`. Classes are 0, 1, ...

    With two classes F1 is that of class 1. With more it is Nam and Ho's Macro-F1: the harmonic
    mean of macro precision and macro recall.
    """
    scored = [1] if n_classes == 2 else range(n_classes)
    precision, recall = np.zeros((2, *predicted.shape[:-1]))
    for label in scored:
        said, real = predicted == label, truth == label
        hits = np.count_nonzero(said & real, axis=-1)
        precision += hits / np.maximum(np.count_nonzero(said, axis=-1), 1)
        recall += hits / max(np.count_nonzero(real), 1)
    both = precision + recall
    f1 = 2 * precision * recall / np.where(both > 0, both, 1) / len(scored)
    return np.stack([f1, np.count_nonzero(predicted == truth, axis=-1) / len(truth)], axis=-1)
