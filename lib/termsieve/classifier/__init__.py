"""A classifier of raw text on a few terms: training, saving, explaining and reporting it."""

from termsieve.classifier.estimator import TermClassifier
from termsieve.classifier.inputs import Recipe, selector_called, workers_for
from termsieve.classifier.linear import NO_TERMS, LinearModel, label_count_of
from termsieve.classifier.predictor import Predictor

__all__ = ["TermClassifier"]
