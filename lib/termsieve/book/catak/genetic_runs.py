"""Whole searches as cached cells, which the studies of Çatak's paper share."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from termsieve.comparison import run_cells
from termsieve.corpora import Corpus
from termsieve.genetic import GeneticSelector


class Run(NamedTuple):
    """What is kept of one search."""

    history: pd.DataFrame
    best: np.ndarray  # the columns of the best mask ever seen
    last: np.ndarray  # the columns of the best mask of the last generation
    best_generation: int


def search_once(corpus: Corpus, **settings: Any) -> Run:
    """One search on the training rows; `settings` are those of `GeneticSelector`."""
    train = corpus.train
    search = GeneticSelector(verbose=False, **settings).fit(train.counts, train.labels)
    best, last = np.flatnonzero(search.support_), np.flatnonzero(search.offspring_support_)
    return Run(search.history_, best, last, search.best_generation_)


def run_searches(corpus: Corpus, cells: Sequence[dict[str, Any]], n_jobs: int) -> list[Run]:
    """`search_once` for each cell, on all cores."""
    return run_cells(search_once, corpus, cells, n_jobs=n_jobs, label=f"searches, {corpus.name}")
