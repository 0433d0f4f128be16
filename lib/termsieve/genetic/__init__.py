"""Çatak's genetic search for a subset of features."""

from termsieve.genetic.catak_classifiers import (
    CLASSIFIERS,
    f1_and_accuracy,
    fit_classifier,
    make_classifier,
)
from termsieve.genetic.fitness import hold_out
from termsieve.genetic.operators import mutation_sites
from termsieve.genetic.repeats import repeat_search
from termsieve.genetic.wrapper import GeneticSelector

__all__ = ["GeneticSelector", "repeat_search"]
