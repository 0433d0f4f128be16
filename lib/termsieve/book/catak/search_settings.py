"""The genetic search under other settings than the paper's."""

from typing import Any

import numpy as np
import pandas as pd

from termsieve.book.catak.catak_fits import Trial, mean_and_spread
from termsieve.book.catak.catak_readings import settings_of
from termsieve.book.catak.catak_studies import RANDOM_MASKS_A_RUN, searches, thinned
from termsieve.book.verdicts import RECONSTRUCTION
from termsieve.corpora import Corpus
from termsieve.genetic import f1_and_accuracy

# Ways to fill in what the paper leaves open about its operators.
READINGS: dict[str, dict[str, Any]] = {
    "add N(0, 1)": {},
    "add N(0, 0.15²)": {"mutation_scale": 0.15},
    "draw from [0, 1]": {"mutation": "uniform"},
    "draw as at the start": {"mutation": "redraw"},
    "both rates 0.3": {"mutation_rate": 0.3, "crossover_rate": 0.3},
    "no elite": {"elites": 0},
    "flip bits": {"mutation": "flip"},
    "flip bits, no elite": {"mutation": "flip", "elites": 0},
}
# From the paper's search to the recommended one, a change at a time.
REPAIRS: dict[str, dict[str, Any]] = {
    "as written": {},
    "F1 as the objective": {"objective": "f1"},
    "and swaps": {"objective": "f1", "mutation": "swap"},
    "and a start from filters": {"objective": "f1", "mutation": "swap", "start": "filters"},
}


def drift(corpus: Corpus, n_jobs: int = -1, generations: int = 1000, seed: int = 0) -> pd.DataFrame:
    """The share of features that are on, in a search on N/n alone, under each of `READINGS`."""
    variants = [{"objective": "size", **reading} for reading in READINGS.values()]
    found = searches(Trial(corpus, n_jobs, seed), variants, 1, generations)
    sizes = {name: thinned(run.history) for name, [run] in zip(READINGS, found, strict=True)}
    table = pd.concat(sizes, names=["reading"]).reset_index()
    shares = (table[["best_size", "offspring_size"]] / corpus.counts.shape[1]).round(6)
    shares.columns = ["best_share", "offspring_share"]
    return pd.concat([table[["reading", "generation"]], shares], axis="columns")


def flips(corpus: Corpus, n_jobs: int = -1, generations: int = 150, seed: int = 0) -> pd.DataFrame:
    """The children's mean share of the features, in one search under the reconstruction."""
    variant = settings_of("svm", RECONSTRUCTION)
    [[run]] = searches(Trial(corpus, n_jobs, seed), [variant], 1, generations)
    share = run.history["mean_size"] / corpus.counts.shape[1]
    return run.history[["generation"]].assign(share=share.round(6))


def learning(
    corpus: Corpus,
    n_jobs: int = -1,
    budget: int = 200,
    runs: int = 5,
    generations: int = 300,
    classifier: str = "svm",
    seed: int = 0,
) -> pd.DataFrame:
    """Test F1 of each of `REPAIRS` within a budget; the lead is over random masks of its sizes."""
    trial = Trial(corpus, n_jobs, seed)
    shared = {"classifier": classifier, "max_features": budget}
    found = searches(trial, [shared | repair for repair in REPAIRS.values()], runs, generations)
    groups = {name: [run.best for run in own] for name, own in zip(REPAIRS, found, strict=True)}
    groups["best filter alone"] = [trial.best_filter(classifier, budget)[1][:budget]]
    rows = []
    for name, masks in groups.items():
        sizes = np.resize([len(mask) for mask in masks], runs * RANDOM_MASKS_A_RUN).tolist()
        fits = {"test": masks, "random": trial.random_masks(sizes)}
        own, chance = (trial.fits(classifier, group) for group in fits.values())
        f1 = {
            f"{key}_f1": [f1_and_accuracy(trial.truth, fit.predicted, 2)[0] for fit in group]
            for key, group in zip(fits, (own, chance), strict=True)
        }
        summary = mean_and_spread({"n_features": [fit.size for fit in own], **f1})
        rows.append({"method": name} | summary | trial.lead(own, chance))
    return pd.DataFrame(rows)
