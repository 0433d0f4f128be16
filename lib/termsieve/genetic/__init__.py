"""Çatak's genetic search for a subset of features."""

from termsieve.genetic.repeats import repeat_search
from termsieve.genetic.wrapper import GeneticSelector

__all__ = ["GeneticSelector", "repeat_search"]
