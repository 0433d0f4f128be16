"""From margins to probabilities, by one factor that is fitted on held-out documents.

This is temperature scaling. It keeps the order and the signs of a document's margins, so the
probabilities never overrule the labels whose F1 was measured.
"""

import numpy as np
from scipy import optimize, special

from termsieve.classifier.linear import DECIMALS, LabelCount, decide

SHARPNESS_RANGE = (0.01, 30.0)


def fit_sharpness(margins: np.ndarray, truth: np.ndarray, label_count: LabelCount) -> float:
    """The factor on the margins under which the true labels are most likely."""

    def loss(sharpness: float) -> float:
        # The last term is one imagined mistake by a margin of 1. Without it, a few documents
        # that are all labelled rightly would make the model certain.
        return -_log_chance(sharpness * margins, truth, label_count).sum() + sharpness

    found = optimize.minimize_scalar(loss, bounds=SHARPNESS_RANGE, method="bounded")
    return round(float(found.x), DECIMALS)


def probabilities(logits: np.ndarray, label_count: LabelCount) -> np.ndarray:
    """Documents × categories: the chance that the document is in the category."""
    if label_count == "one":
        return special.softmax(logits, axis=1)
    allowed = _log_allowed(logits, label_count)
    return np.exp(np.minimum(special.log_expit(logits) - allowed[:, None], 0))


def confidence(logits: np.ndarray, label_count: LabelCount) -> np.ndarray:
    """The chance that each document's label, or its whole set of labels, is right."""
    return np.exp(np.minimum(_log_chance(logits, decide(logits, label_count), label_count), 0))


def _log_chance(logits: np.ndarray, labels: np.ndarray, label_count: LabelCount) -> np.ndarray:
    if label_count == "one":
        return special.log_softmax(logits, axis=1)[labels]
    independent = special.log_expit(np.where(labels, logits, -logits)).sum(axis=1)
    return independent - _log_allowed(logits, label_count)


def _log_allowed(logits: np.ndarray, label_count: LabelCount) -> np.ndarray:
    """The log of the chance that independent answers make a set that a document may have."""
    if label_count == "any":
        return np.zeros(len(logits))
    not_empty = -np.expm1(special.log_expit(-logits).sum(axis=1))
    return np.log(np.maximum(not_empty, np.finfo(float).tiny))
