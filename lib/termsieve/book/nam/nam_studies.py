"""The studies behind Nam and Ho's tables and figures.

In each table `percent` is our result, `lead` its difference from that of `other`, and `low` to
`high` the paired 95% bootstrap interval of the lead.
"""

from collections.abc import Sequence
from itertools import product

import numpy as np
import pandas as pd

from termsieve._measures import (
    MEASURES,
    category_f1_of,
    dimension_reduction_rate,
    outcomes,
)
from termsieve.book.nam.comparisons import against, compared, measured
from termsieve.book.nam.protocol import METHODS, SIZES, Experiment
from termsieve.corpora.corpus import Corpus

# The lead of each of the paper's two methods is stored against every method.
PROPOSED = ("FCFS", "ExFCFS")


def corpus_table(corpus: Corpus, n_jobs: int = -1) -> pd.DataFrame:
    """Tables 3 and 4: documents per category; and the corpus's terms and distinct documents."""
    train, test = corpus.train.membership, corpus.test.membership
    return pd.DataFrame(
        {
            "category": corpus.categories,
            "train_docs": train.sum(axis=0),
            "test_docs": test.sum(axis=0),
            "corpus_terms": corpus.counts.shape[1],
            "distinct_train_docs": len(train),
            "distinct_test_docs": len(test),
        }
    )


def f1_by_size(
    corpus: Corpus, n_jobs: int = -1, sizes: Sequence[int] = SIZES, seed: int = 0
) -> pd.DataFrame:
    """Tables 5 to 8: both measures for each method and size, against FCFS and ExFCFS."""
    totals = _grid(corpus, sizes, seed, n_jobs)
    return pd.DataFrame(
        row
        for (method, size), other in product(totals, PROPOSED)
        for row in against(
            totals[method, size], totals[other, size], method=method, n_terms=size, other=other
        )
    )


def f1_by_category(corpus: Corpus, n_jobs: int = -1, size: int = 60, seed: int = 0) -> pd.DataFrame:
    """Figures 1 and 2: each category's F1 at one size, against FCFS and ExFCFS."""
    totals = _grid(corpus, [size], seed, n_jobs)
    f1 = {method: 100 * category_f1_of(totals[method, size]) for method in METHODS}
    return pd.DataFrame(
        {"method": method, "category": category, "other": other}
        | compared(f1[method][:, column], f1[other][:, column])
        for method, other in product(METHODS, PROPOSED)
        for column, category in enumerate(corpus.categories)
    )


def reduction_rates(
    corpus: Corpus, n_jobs: int = -1, sizes: Sequence[int] = SIZES, seed: int = 0
) -> pd.DataFrame:
    """Figures 3 and 4: the dimension reduction rate of each method, against FCFS and ExFCFS."""
    f1 = {cell: measured(totals) for cell, totals in _grid(corpus, sizes, seed, n_jobs).items()}
    rates = {}
    for method, measure in product(METHODS, MEASURES):
        by_resample = np.column_stack([f1[method, size][measure] for size in sizes])
        rates[method, measure] = np.array(
            [dimension_reduction_rate(sizes, row) for row in by_resample]
        )
    return pd.DataFrame(
        {"method": method, "measure": measure, "other": other}
        | compared(rates[method, measure], rates[other, measure])
        for (method, measure), other in product(rates, PROPOSED)
    )


def overlap(corpus: Corpus, n_jobs: int = -1, size: int = 60, seed: int = 0) -> pd.DataFrame:
    """Table 9: the terms that only FCFS picks, that only another method picks, and that both do.

    The lead is over the terms that only FCFS picks.
    """
    experiment = Experiment(corpus, seed=seed, n_jobs=n_jobs)
    picks = {method: experiment.ranking(score)[:size] for method, score in METHODS.items()}
    fcfs = picks.pop("FCFS")
    parts = {}
    for method, theirs in picks.items():
        parts[method, "only_other"] = np.setdiff1d(theirs, fcfs)
        parts[method, "only_fcfs"] = np.setdiff1d(fcfs, theirs)
        parts[method, "shared"] = np.intersect1d(fcfs, theirs)
    totals = dict(zip(parts, experiment.totals(parts.values(), "overlap"), strict=True))
    return pd.DataFrame(
        row
        for (method, terms), columns in parts.items()
        for row in against(
            totals[method, terms],
            totals[method, "only_fcfs"],
            other_method=method,
            terms=terms,
            n_terms=len(columns),
        )
    )


def f1_with_thinned_category(
    corpus: Corpus,
    n_jobs: int = -1,
    category: str = "C23",
    n_test: int = 777,
    sizes: Sequence[int] = SIZES,
    seed: int = 0,
) -> pd.DataFrame:
    """The same classifiers, scored on only `n_test` random test documents of one category."""
    experiment = Experiment(corpus, n_jobs=n_jobs)
    documents, truth = np.nonzero(experiment.test.membership)
    surplus = np.flatnonzero(corpus.categories[truth] == category)
    dropped = np.random.RandomState(seed).permutation(surplus)[n_test:]
    documents, truth = np.delete(documents, dropped), np.delete(truth, dropped)
    selections = _selections(experiment, sizes)
    predictions = experiment.predictions(selections.values(), f"{corpus.name} fits")
    return pd.DataFrame(
        {"method": method, "n_terms": size, "measure": measure, "percent": round(float(value), 6)}
        for (method, size), predicted in zip(selections, predictions, strict=True)
        for measure, value in measured(outcomes(truth, predicted[documents]).sum(axis=0)).items()
    )


def checked_sizes(sizes: Sequence[int]) -> list[int]:
    """The sizes in order, each once."""
    if not (isinstance(sizes, Sequence) and sizes and all(type(n) is int and n > 0 for n in sizes)):
        raise ValueError(
            f"sizes must be a list of whole numbers above zero, such as [20, 60], not {sizes!r}."
        )
    return sorted(set(sizes))


def _grid(
    corpus: Corpus, sizes: Sequence[int], seed: int, n_jobs: int
) -> dict[tuple[str, int], np.ndarray]:
    experiment = Experiment(corpus, seed=seed, n_jobs=n_jobs)
    selections = _selections(experiment, sizes)
    totals = experiment.totals(selections.values(), f"{corpus.name} fits")
    return dict(zip(selections, totals, strict=True))


def _selections(experiment: Experiment, sizes: Sequence[int]) -> dict[tuple[str, int], np.ndarray]:
    rankings = {method: experiment.ranking(score) for method, score in METHODS.items()}
    cells = product(METHODS, checked_sizes(sizes))
    return {(method, size): rankings[method][:size] for method, size in cells}
