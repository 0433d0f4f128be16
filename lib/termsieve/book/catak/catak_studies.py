"""The studies behind Çatak's tables and his Figure 3. Values are fractions, as he prints them."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from termsieve.book.catak.catak_fits import Fit, Trial, mean_and_spread
from termsieve.book.catak.catak_readings import POPULATION, settings_of, trained_as
from termsieve.book.catak.genetic_runs import Run, run_searches
from termsieve.book.verdicts import AS_WRITTEN
from termsieve.corpora import Corpus
from termsieve.genetic import CLASSIFIERS

# The two answers that a search can give, and the field of `Run` that holds each.
MASKS = {"best ever": "best", "last generation": "last"}
PAPER_SHARE = 0.39
RANDOM_MASKS_A_RUN = 4
_HISTORY = ["best_accuracy", "best_size", "offspring_accuracy", "offspring_size", "mean_size"]


def corpus_table(corpus: Corpus, n_jobs: int = -1, train_rows: int | None = None) -> pd.DataFrame:
    """Table 1, and how many test rows repeat a training row."""
    trial = Trial(corpus, train_rows=train_rows)
    row = {
        "train_docs": len(corpus.split) - len(trial.truth),
        "test_docs": len(trial.truth),
        "n_features": corpus.counts.shape[1],
        "entries": corpus.counts.nnz,
        "repeated_test_docs": trial.repeated.sum(),
    }
    return pd.DataFrame([row])


def masks(
    corpus: Corpus,
    n_jobs: int = -1,
    runs: int = 5,
    generations: int = 1000,
    population_size: int = POPULATION,
    train_rows: int | None = None,
    seed: int = 0,
) -> pd.DataFrame:
    """Tables 2 to 4 as written, with controls: a row for each classifier, `mask` and `chosen_by`.

    `lead`, `low` and `high` compare test F1 with that of the search's mask (or, where there is
    none, of all features); `all_lead`, `all_low` and `all_high` with that of all features.
    """
    trial = Trial(corpus, n_jobs, seed, train_rows)
    variants = [{"classifier": name} for name in CLASSIFIERS] + [{"objective": "size"}]
    *searched, size_only = searches(trial, variants, runs, generations, population_size)
    width, rows = corpus.counts.shape[1], []
    for classifier, found in zip(CLASSIFIERS, searched, strict=True):
        groups = {
            ("all", "all"): [np.arange(width)],
            ("paper's share", "random"): trial.random_masks([round(PAPER_SHARE * width)] * runs),
        }
        filters = {}
        for mask, field in MASKS.items():
            groups[mask, "search"] = [getattr(run, field) for run in found]
            sizes = [len(columns) for columns in groups[mask, "search"]]
            filters[mask, "filter"], order = trial.best_filter(classifier, int(np.mean(sizes)))
            groups[mask, "random"] = trial.random_masks(sizes * RANDOM_MASKS_A_RUN)
            groups[mask, "filter"] = [order[:size] for size in sizes]
            groups[mask, "size only"] = [getattr(run, field) for run in size_only]
        fits = {key: trial.fits(classifier, group, leak=True) for key, group in groups.items()}
        rows += compared(trial, classifier, fits, filters, ["leaked"])
    return pd.DataFrame(rows)


def compared(
    trial: Trial,
    classifier: str,
    fits: Mapping[tuple[str, str], list[Fit]],
    filters: Mapping[tuple[str, str], str],
    diagnostics: Sequence[str],
) -> list[dict[str, Any]]:
    """The rows of `masks` for one classifier, from its fits by `mask` and `chosen_by`."""
    whole = fits["all", "all"]
    return [
        {"classifier": classifier, "mask": mask, "chosen_by": chosen_by}
        | {"filter": filters.get((mask, chosen_by), "")}
        | trial.summary(own, diagnostics)
        | trial.lead(own, fits.get((mask, "search"), whole))
        | {f"all_{name}": value for name, value in trial.lead(own, whole).items()}
        for (mask, chosen_by), own in fits.items()
    ]


def histories(
    corpus: Corpus,
    n_jobs: int = -1,
    runs: int = 5,
    generations: int = 1000,
    population_size: int = POPULATION,
    train_rows: int | None = None,
    seed: int = 0,
    reading: str = AS_WRITTEN,
) -> pd.DataFrame:
    """The course of the same searches: the first 10 generations, every tenth, and the last."""
    trial = Trial(corpus, n_jobs, seed, train_rows)
    variants = [settings_of(name, reading) for name in CLASSIFIERS]
    searched = searches(trial, variants, runs, generations, population_size)
    return pd.concat(
        thinned(run.history)[["generation", *_HISTORY]]
        .round(4)
        .assign(classifier=classifier, run=number, best_generation=run.best_generation)
        for classifier, found in zip(CLASSIFIERS, searched, strict=True)
        for number, run in enumerate(found)
    )


def populations(
    corpus: Corpus,
    n_jobs: int = -1,
    sizes: Sequence[int] = (50, 100, 150, 200, 250, 300),
    runs: int = 5,
    generations: int = 1000,
    classifier: str = "svm",
    seed: int = 0,
    reading: str = AS_WRITTEN,
) -> pd.DataFrame:
    """Figure 3: test accuracy and size by population; the lead is over the smallest population."""
    trial, sizes = Trial(corpus, n_jobs, seed), sorted(sizes)
    variants = [settings_of(classifier, reading) | {"population_size": size} for size in sizes]
    searched = dict(zip(sizes, searches(trial, variants, runs, generations), strict=True))
    model = trained_as(classifier, reading)
    fits = {
        (mask, size): trial.fits(model, [getattr(run, MASKS[mask]) for run in searched[size]])
        for mask, size in product(MASKS, sizes)
    }
    return pd.DataFrame(
        {"mask": mask, "population": size}
        | mean_and_spread(
            {
                "n_features": [fit.size for fit in own],
                "share": [fit.size / corpus.counts.shape[1] for fit in own],
                "test_accuracy": [np.mean(fit.predicted == trial.truth) for fit in own],
                "best_generation": [run.best_generation for run in searched[size]],
            }
        )
        | trial.lead(own, fits[mask, sizes[0]], "accuracy")
        for (mask, size), own in fits.items()
    )


def searches(
    trial: Trial,
    variants: Sequence[dict[str, Any]],
    runs: int,
    generations: int = 1000,
    population_size: int = POPULATION,
) -> list[list[Run]]:
    """For each variant of `GeneticSelector`'s settings, a search with each of `runs` seeds."""
    if not (type(runs) is int and runs > 0):
        raise ValueError(f"runs must be a whole number above zero, not {runs!r}.")
    shared = {"population_size": population_size, "generations": generations}
    seeds = range(trial.seed, trial.seed + runs)
    cells = [shared | variant | {"random_state": seed} for variant in variants for seed in seeds]
    found = run_searches(trial.corpus, cells, trial.n_jobs)
    return [found[start : start + runs] for start in range(0, len(found), runs)]


def thinned(history: pd.DataFrame) -> pd.DataFrame:
    """Enough generations to draw a history."""
    generation = history["generation"]
    return history[(generation < 10) | (generation % 10 == 0) | (generation == generation.max())]
