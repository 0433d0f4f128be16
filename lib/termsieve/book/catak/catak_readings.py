"""The two readings of Çatak's paper, as settings of `GeneticSelector`."""

from typing import Any

from termsieve.book.verdicts import AS_WRITTEN, RECONSTRUCTION

SEARCH: dict[str, dict[str, Any]] = {
    AS_WRITTEN: {},  # the selector's defaults
    RECONSTRUCTION: {"mutation": "flip", "objective": "f1", "validation_fraction": None},
}
# The paper states 1,000. The 66 is fitted: bit flips then have its 39% of the features on.
GENERATIONS = {AS_WRITTEN: 1000, RECONSTRUCTION: 66}
POPULATION = 30


def trained_as(classifier: str, reading: str) -> str:
    """The library's name for one of the paper's classifiers, under a reading."""
    return "sgd-optimal" if (classifier, reading) == ("sgd", RECONSTRUCTION) else classifier


def settings_of(classifier: str, reading: str) -> dict[str, Any]:
    """The settings of the search for one of the paper's classifiers, but for its length."""
    return SEARCH[reading] | {"classifier": trained_as(classifier, reading)}
