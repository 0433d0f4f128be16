"""The studies behind Çatak's tables and his Figure 3. Values are fractions, as he prints them."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from termsieve.book.catak.catak_fits import Fit, Trial, mean_and_spread
from termsieve.book.catak.genetic_runs import Run, run_searches
from termsieve.corpora.corpus import Corpus
from termsieve.genetic.catak_classifiers import CLASSIFIERS, f1_and_accuracy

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
    population_size: int = 30,
    train_rows: int | None = None,
    seed: int = 0,
) -> pd.DataFrame:
    """Tables 2 to 4 with their controls: a row for each classifier, `mask` and `chosen_by`.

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
        for (mask, chosen_by), own in fits.items():
            over_all = trial.lead(own, fits["all", "all"])
            rows.append(
                {"classifier": classifier, "mask": mask, "chosen_by": chosen_by}
                | {"filter": filters.get((mask, chosen_by), "")}
                | _summary(trial, own)
                | trial.lead(own, fits.get((mask, "search"), fits["all", "all"]))
                | {f"all_{name}": value for name, value in over_all.items()}
            )
    return pd.DataFrame(rows)


def histories(
    corpus: Corpus,
    n_jobs: int = -1,
    runs: int = 5,
    generations: int = 1000,
    population_size: int = 30,
    train_rows: int | None = None,
    seed: int = 0,
) -> pd.DataFrame:
    """The course of the same searches: the first 10 generations, every tenth, and the last."""
    trial = Trial(corpus, n_jobs, seed, train_rows)
    variants = [{"classifier": name} for name in CLASSIFIERS]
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
) -> pd.DataFrame:
    """Figure 3: test accuracy and size by population; the lead is over the smallest population."""
    trial, sizes = Trial(corpus, n_jobs, seed), sorted(sizes)
    variants = [{"classifier": classifier, "population_size": size} for size in sizes]
    searched = dict(zip(sizes, searches(trial, variants, runs, generations), strict=True))
    fits = {
        (mask, size): trial.fits(classifier, [getattr(run, MASKS[mask]) for run in searched[size]])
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
    generations: int,
    population_size: int = 30,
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


def _summary(trial: Trial, fits: list[Fit]) -> dict[str, float]:
    truth, new = trial.truth, ~trial.repeated
    predicted = np.array([fit.predicted for fit in fits])
    protocols = {
        "train": np.array([fit.on_train for fit in fits]),
        "test": f1_and_accuracy(truth, predicted, 2),
        "new": f1_and_accuracy(truth[new], predicted[:, new], 2),
        "leaked": f1_and_accuracy(truth, np.array([fit.leaked for fit in fits]), 2),
    }
    values: dict[str, Sequence[float]] = {"n_features": [fit.size for fit in fits]}
    values["seconds"] = [fit.seconds for fit in fits]
    for name, scores in protocols.items():
        values |= {f"{name}_f1": scores[:, 0].tolist(), f"{name}_accuracy": scores[:, 1].tolist()}
    return mean_and_spread(values)
