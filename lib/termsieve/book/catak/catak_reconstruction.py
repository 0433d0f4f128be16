"""Studies with searches that learn: Tables 2 to 4 reconstructed, and what more effort buys."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from termsieve.book.catak.catak_fits import Trial
from termsieve.book.catak.catak_readings import GENERATIONS, POPULATION, SEARCH, settings_of
from termsieve.book.catak.catak_studies import RANDOM_MASKS_A_RUN, compared, searches
from termsieve.book.verdicts import RECONSTRUCTION
from termsieve.corpora import Corpus
from termsieve.genetic import CLASSIFIERS

# Under bit flips a longer search also has a larger mask. Swaps keep the size, so only skill counts.
LEARNERS: dict[str, dict[str, Any]] = {
    "reconstruction": SEARCH[RECONSTRUCTION],
    "swaps among 200": {"mutation": "swap", "objective": "f1", "max_features": 200},
}
_STOPS = (0, 10, 30, GENERATIONS[RECONSTRUCTION], 100, 300)
_KEPT = ["n_features", "train_f1", "train_accuracy", "test_f1", "test_accuracy"]


def masks(
    corpus: Corpus,
    n_jobs: int = -1,
    runs: int = 5,
    generations: int = GENERATIONS[RECONSTRUCTION],
    population_size: int = POPULATION,
    train_rows: int | None = None,
    seed: int = 0,
) -> pd.DataFrame:
    """Tables 2 to 4 under the reconstruction, in the layout of `catak_studies.masks`."""
    trial = Trial(corpus, n_jobs, seed, train_rows)
    variants = [settings_of(name, RECONSTRUCTION) for name in CLASSIFIERS]
    searched = searches(trial, variants, runs, generations, population_size)
    rows = []
    for classifier, variant, found in zip(CLASSIFIERS, variants, searched, strict=True):
        model, sizes = variant["classifier"], [len(run.best) for run in found]
        name, order = trial.best_filter(model, int(np.mean(sizes)))
        groups = {
            ("all", "all"): [np.arange(corpus.counts.shape[1])],
            ("best ever", "search"): [run.best for run in found],
            ("best ever", "random"): trial.random_masks(sizes * RANDOM_MASKS_A_RUN),
            ("best ever", "filter"): [order[:size] for size in sizes],
            ("last generation", "search"): [run.last for run in found],
        }
        fits = {key: trial.fits(model, group, leak=True) for key, group in groups.items()}
        filters = {("best ever", "filter"): name}
        rows += compared(trial, classifier, fits, filters, ["leaked", "refitted"])
    return pd.DataFrame(rows)


def long_runs(
    corpus: Corpus,
    n_jobs: int = -1,
    classifiers: Sequence[str] = CLASSIFIERS,
    runs: int = 5,
    generations: int = 1000,
    seed: int = 0,
) -> pd.DataFrame:
    """The reconstruction's best mask at several stops on the way to `generations`."""
    trial = Trial(corpus, n_jobs, seed)
    stops = [*(stop for stop in _STOPS if stop < generations), generations]
    cases = list(product(classifiers, stops))
    variants = [settings_of(name, RECONSTRUCTION) | {"generations": stop} for name, stop in cases]
    labels = pd.DataFrame(cases, columns=["classifier", "generation"])
    return labels.join(_against_chance(trial, variants, runs))


def trade_off(
    corpus: Corpus,
    n_jobs: int = -1,
    search: str = "reconstruction",
    evaluations: Sequence[int] = (2000,),
    sizes: Sequence[int] = (10, 20, 50, 100, 200),
    runs: int = 5,
    classifier: str = "svm",
    seed: int = 0,
) -> pd.DataFrame:
    """One of `LEARNERS` with each population, for as many generations as the evaluations allow."""
    trial = Trial(corpus, n_jobs, seed)
    # The first population is evaluated too, and is not counted as a generation.
    cases = [(total, size, max(total // size - 1, 0)) for total in evaluations for size in sizes]
    variants = [
        LEARNERS[search] | {"classifier": classifier, "population_size": size, "generations": stop}
        for _, size, stop in cases
    ]
    labels = pd.DataFrame(cases, columns=["evaluations", "population", "generation"])
    return labels.join(_against_chance(trial, variants, runs))


def _against_chance(trial: Trial, variants: Sequence[dict[str, Any]], runs: int) -> pd.DataFrame:
    """Each search's best masks beside random ones of their sizes; `lead` is in test F1."""
    rows = []
    for variant, found in zip(variants, searches(trial, variants, runs), strict=True):
        model, sizes = variant["classifier"], [len(run.best) for run in found]
        own = trial.fits(model, [run.best for run in found])
        chance = trial.fits(model, trial.random_masks(sizes * RANDOM_MASKS_A_RUN))
        ours, theirs = trial.summary(own), trial.summary(chance)
        row = {name + end: ours[name + end] for name in _KEPT for end in ("", "_sd")}
        row |= {f"random_{name}": theirs[name] for name in ("train_f1", "test_f1")}
        rows.append(row | trial.lead(own, chance))
    return pd.DataFrame(rows)
