"""A classifier of raw text on a few terms: training, saving, explaining and reporting it."""

from termsieve.classifier.estimator import TermClassifier
from termsieve.classifier.linear import LinearModel, label_count_of
from termsieve.classifier.predictor import Predictor
from termsieve.classifier.reasons import NO_TERMS
from termsieve.classifier.recipe import Recipe, selector_called, workers_for

__all__ = ["TermClassifier"]
