"""Çatak's three classifiers as scikit-learn estimators, and his two measures."""

import re
import warnings
from threading import Lock
from typing import Any

import numpy as np
import sklearn
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import LinearSVC

from termsieve._estimators import fit_seeded
from termsieve.genetic.logistic import MaxEnt
from termsieve.measures import macro_of

CLASSIFIERS = ("svm", "maxent", "sgd")
# "sgd" keeps the paper's learning rate constant. scikit-learn's default schedule ignores that rate.
SGD_SCHEDULES = {"sgd": "constant", "sgd-optimal": "optimal"}
NAMED_CLASSIFIERS = (*CLASSIFIERS, "sgd-optimal")

SVM_COST, MAXENT_COST, DUAL_TOLERANCE = 0.01, 1.0, 1e-4
MAX_SWEEPS = 1000
SGD_LEARNING_RATE, SGD_REGULARISATION = 0.01, 1e-4
# The paper names no stopping rule. The scikit-learn of its day had none, and made five passes.
SGD_EPOCHS = 5

# From 1.10 on, scikit-learn warns that its logistic regression will lose the paper's solver.
_HAS_LIBLINEAR = [int(part) for part in re.findall(r"\d+", sklearn.__version__)] < [1, 10]
# Threads share the warning filters, and would restore each other's.
_WARNING_FILTERS = Lock()


def make_classifier(name: str, seed: int = 0) -> BaseEstimator:
    """One of `NAMED_CLASSIFIERS`, with the paper's settings."""
    shared: dict[str, Any] = {"max_iter": MAX_SWEEPS, "random_state": seed}
    if name == "svm":
        return LinearSVC(C=SVM_COST, dual=True, tol=DUAL_TOLERANCE, **shared)
    if name == "maxent" and not _HAS_LIBLINEAR:
        return MaxEnt(C=MAXENT_COST, tol=DUAL_TOLERANCE, **shared)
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
    if not isinstance(classifier, str):
        return fit_seeded(classifier, X, y, seed)
    model = make_classifier(classifier, seed)
    if classifier == "maxent" and len(np.unique(y)) > 2:
        model = OneVsRestClassifier(model)
    # Always sparse, because SGD learns its intercept at another rate on dense input.
    X = sparse.csr_array(X, dtype=np.float64)
    if classifier in SGD_SCHEDULES:
        return fit_seeded(model, X, y, seed)
    with _WARNING_FILTERS, warnings.catch_warnings():
        # The cap on sweeps is part of these classifiers, and the caller cannot raise it.
        warnings.simplefilter("ignore", ConvergenceWarning)
        return fit_seeded(model, X, y, seed)


def f1_and_accuracy(truth: np.ndarray, predicted: np.ndarray, n_classes: int) -> np.ndarray:
    """F1 and accuracy, along the last axis, for each row of `predicted`. Classes are 0, 1, ...

    With two classes F1 is that of class 1. With more it is Nam and Ho's Macro-F1: the harmonic
    mean of macro precision and macro recall.
    """
    scored = [1] if n_classes == 2 else range(n_classes)
    totals = np.empty((*predicted.shape[:-1], 3, len(scored)), dtype=np.int64)
    for place, label in enumerate(scored):
        claims, members = predicted == label, truth == label
        for row, outcome in enumerate((claims & members, claims, members)):
            totals[..., row, place] = np.count_nonzero(outcome, axis=-1)
    # Over one category, Macro-F1 is that category's F1.
    return np.stack([macro_of(totals), np.mean(predicted == truth, axis=-1)], axis=-1)
