"""From a `Comparison` to the stored tables of Nam and Ho's experiments.

In each table `percent` is our result, `lead` its difference from that of a reference, and `low` to
`high` the paired 95% bootstrap interval of the lead.
"""

from collections.abc import Callable, Iterable, Mapping
from itertools import product
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from termsieve._places import book_root
from termsieve.book import Book
from termsieve.book.nam.readings import CORPORA, METHODS, PROPOSED, SIZES
from termsieve.book.store import load_table
from termsieve.book.verdicts import AS_WRITTEN, READINGS, RECONSTRUCTION
from termsieve.comparison import Comparison, estimate
from termsieve.measures import USUAL_MEASURES, dimension_reduction_rate

_VALUES = ["percent", "lead", "low", "high"]
_PREFIXES = {AS_WRITTEN: "nam", RECONSTRUCTION: "nam_reconstruction"}
# The parameters of notebook 07 that change its table.
_DEFAULTS = {"sizes": list(SIZES), "merge": "mean", "stop_words": "english"}


class GivenTerms(BaseEstimator):
    """A method for `compare` that keeps the terms of a mask, whatever k is."""

    def __init__(self, mask: np.ndarray, k: int = 1) -> None:
        self.mask = mask
        self.k = k

    def fit(self, X: Any, y: Any) -> Self:
        """There is nothing to learn."""
        return self

    def get_support(self) -> np.ndarray:
        """The mask."""
        return self.mask


def leads(result: Comparison, reference: str) -> pd.DataFrame:
    """Both measures for each method and size, against one of the methods."""
    table = result.intervals(reference).rename(columns={"k": "n_terms"})
    return table[["method", "n_terms", "measure", *_VALUES]]


def f1_table(result: Comparison) -> pd.DataFrame:
    """Tables 5 to 8: both measures for each method and size, against FCFS and ExFCFS."""
    sizes, f1 = _resampled(result)
    rows = [
        (method, k, other, measure, *_lead(f1[method, k, measure], f1[other, k, measure]))
        for method, k, other, measure in product(METHODS, sizes, PROPOSED, USUAL_MEASURES)
    ]
    return pd.DataFrame(rows, columns=["method", "n_terms", "other", "measure", *_VALUES])


def category_table(result: Comparison) -> pd.DataFrame:
    """Figures 1 and 2: each category's F1 at one size, against FCFS and ExFCFS."""
    table = pd.concat(result.by_category(other).assign(other=other) for other in PROPOSED)
    table = table.sort_values("method", key=lambda names: names.map(METHODS.index), kind="stable")
    return table[["method", "category", "other", *_VALUES]]


def overlap_table(contests: Mapping[str, Comparison]) -> pd.DataFrame:
    """Table 9, from each rival's three sets. The lead is over the terms that only FCFS picks."""
    tables = []
    for rival, result in contests.items():
        table = leads(result, "only_fcfs").rename(columns={"method": "terms"})
        sizes = table["terms"].map(result.scores.set_index("method")["terms"])
        tables.append(table.assign(other_method=rival, n_terms=sizes))
    return pd.concat(tables)[["other_method", "terms", "n_terms", "measure", *_VALUES]]


def rate_table(result: Comparison) -> pd.DataFrame:
    """Figures 3 and 4: the dimension reduction rate of each method, against FCFS and ExFCFS."""
    (sizes, f1), rates = _resampled(result), {}
    for method, measure in product(METHODS, USUAL_MEASURES):
        curves = np.column_stack([f1[method, k, measure] for k in sizes])
        rates[method, measure] = np.array([dimension_reduction_rate(sizes, one) for one in curves])
    rows = [
        (method, measure, other, *_lead(rates[method, measure], rates[other, measure]))
        for method, measure, other in product(METHODS, USUAL_MEASURES, PROPOSED)
    ]
    return pd.DataFrame(rows, columns=["method", "measure", "other", *_VALUES])


def run(
    book: Book,
    kind: str,
    study: Callable[..., pd.DataFrame],
    reading: str,
    corpora: Iterable[str] = CORPORA,
    **settings: Any,
) -> pd.DataFrame:
    """`book.results` for a study that takes a `reading`. Each reading has files of its own."""
    name = f"{_PREFIXES[reading]}_{kind}"
    return book.results(name, study, corpora, reading=reading, **settings).assign(reading=reading)


def stored_results(book: Book, kind: str) -> pd.DataFrame:
    """What `run` stored, for both readings and corpora."""
    tables = [
        _default_run(book, f"{_PREFIXES[reading]}_{kind}_{corpus}").assign(
            corpus=corpus, reading=reading
        )
        for reading, corpus in product(READINGS, CORPORA)
    ]
    return pd.concat(tables, ignore_index=True)


def _default_run(book: Book, name: str) -> pd.DataFrame:
    """This run's table, unless a reader's parameters made it a different experiment."""
    table = book.stored(name)
    settings = book.records[name]["settings"]
    if any(settings.get(key, default) != default for key, default in _DEFAULTS.items()):
        table, book.records[name] = load_table(book_root() / "outputs" / "tables", name)
    return table


def _resampled(result: Comparison) -> tuple[list[int], dict[tuple[str, int, str], np.ndarray]]:
    """The sizes, and each case's F1 on the test set and on its resamples."""
    sizes = result.scores["k"].unique().tolist()
    return sizes, {
        case: result.resampled(*case) for case in product(METHODS, sizes, USUAL_MEASURES)
    }


def _lead(ours: np.ndarray, theirs: np.ndarray) -> list[float]:
    return np.round([ours[0], *estimate(ours - theirs)], 6).tolist()
