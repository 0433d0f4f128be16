"""Çatak's genetic search for a subset of features."""

from termsieve.genetic.fitness import (
    CLASSIFIERS,
    f1_and_accuracy,
    fit_classifier,
    hold_out,
    make_classifier,
)
from termsieve.genetic.operators import mutation_sites
from termsieve.genetic.selector import GeneticSelector, repeat_search

__all__ = ["GeneticSelector", "repeat_search"]
