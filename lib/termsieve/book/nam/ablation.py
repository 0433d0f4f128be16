"""ExFCFS taken apart: its merge, its two factors, and the choices that the paper leaves open."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from termsieve.book.nam.comparisons import against
from termsieve.book.nam.nam_studies import checked_sizes
from termsieve.book.nam.protocol import LABELLINGS, METHODS, WEIGHTINGS, Experiment
from termsieve.corpora import Corpus, load_corpus
from termsieve.corpora.reuters import smart_stop_words
from termsieve.filters.category import Category, categories
from termsieve.filters.scores import SCORES, Score, fcfs, separation
from termsieve.filters.scoring import category_values

SIZES = (20, 60, 200)
Filter = tuple[str | Score, str | None]


def size_only(c: Category) -> np.ndarray:
    """ExFCFS without its separation factor."""
    return fcfs(c) / c.n_c


def separation_only(c: Category) -> np.ndarray:
    """ExFCFS without its size factor."""
    return fcfs(c) / separation(c)


# From FCFS to ExFCFS, one change at a time.
STEPS: dict[str, tuple[Score, str]] = {
    "FCFS, mean": (fcfs, "mean"),
    "FCFS, max": (fcfs, "max"),
    "size only": (size_only, "max"),
    "separation only": (separation_only, "max"),
    "ExFCFS": SCORES["exfcfs"][:2],  # type: ignore[dict-item]
}


def merges(
    corpus: Corpus, n_jobs: int = -1, sizes: Sequence[int] = SIZES, seed: int = 0
) -> pd.DataFrame:
    """All eight scores under both merges; the lead is over ExFCFS under the maximum."""
    scores = {"DF": "df", "DIA": "dia", **METHODS}
    filters = {
        f"{method}, {merge}": (scores[method], merge)
        for method, merge in product(scores, ("mean", "max"))
    }
    table = _compare(Experiment(corpus, seed=seed, n_jobs=n_jobs), filters, "ExFCFS, max", sizes)
    table[["method", "merge"]] = table["method"].str.split(", ", expand=True)
    return table


def factors(
    corpus: Corpus, n_jobs: int = -1, sizes: Sequence[int] = SIZES, seed: int = 0
) -> pd.DataFrame:
    """The steps from FCFS to ExFCFS; the lead is over FCFS under the maximum."""
    return _compare(Experiment(corpus, seed=seed, n_jobs=n_jobs), STEPS, "FCFS, max", sizes)


def places(corpus: Corpus, n_jobs: int = -1, size: int = 60) -> pd.DataFrame:
    """How many of the kept terms owe their place to each category, at each step."""
    experiment = Experiment(corpus)
    sums = experiment.statistics
    table = pd.DataFrame(
        {
            "category": corpus.categories,
            "documents": sums.sizes.astype(int),
            "separation": np.round([separation(c) for _, c in categories(sums)], 6),
        }
    )
    for step, (score, merge) in STEPS.items():
        values = category_values(sums, score)[:, experiment.ranking(score, merge)[:size]]
        parts = values * sums.sizes[:, None] if merge == "mean" else values
        table[step] = np.bincount(parts.argmax(axis=0), minlength=len(table))
    return table


def open_choices(
    corpus: Corpus, n_jobs: int = -1, sizes: Sequence[int] = SIZES, seed: int = 0
) -> pd.DataFrame:
    """The paper's six methods with one open choice changed at a time; the lead is over ExFCFS."""
    settings: dict[str, Any] = {"seed": seed, "n_jobs": n_jobs}
    no_stop_list = load_corpus(corpus.name, stop_words=None)
    smart_list = load_corpus(corpus.name, stop_words=smart_stop_words())
    choices: list[tuple[str, str, Corpus, dict[str, Any]]] = [
        ("default", "default", corpus, {}),
        *(("TF-IDF", name, corpus, {"weighting": name}) for name in list(WEIGHTINGS)[1:]),
        ("stop list", "no stop list", no_stop_list, {}),
        ("stop list", "SMART stop list", smart_list, {}),
        *(("labels", name, corpus, {"labelling": name}) for name in LABELLINGS[1:]),
    ]
    filters = {method: (score, None) for method, score in METHODS.items()}
    tables = [
        _compare(Experiment(data, **options, **settings), filters, "ExFCFS", sizes).assign(
            choice=choice, reading=reading
        )
        for choice, reading, data, options in choices
    ]
    return pd.concat(tables, ignore_index=True)


def _compare(
    experiment: Experiment, filters: Mapping[str, Filter], reference: str, sizes: Sequence[int]
) -> pd.DataFrame:
    cells = list(product(filters, checked_sizes(sizes)))
    rankings = {name: experiment.ranking(*choice) for name, choice in filters.items()}
    selections = [rankings[name][:size] for name, size in cells]
    label = f"{experiment.corpus.name} ablation"
    totals = dict(zip(cells, experiment.totals(selections, label), strict=True))
    return pd.DataFrame(
        row
        for name, size in cells
        for row in against(totals[name, size], totals[reference, size], method=name, n_terms=size)
    )
