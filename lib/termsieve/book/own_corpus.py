"""Cross-validate selectors on a reader's corpus, and recommend a method and a size."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import clone

from termsieve._measures import MEASURES, outcomes
from termsieve._places import BUNDLE
from termsieve.book.own_corpus_folds import assign_folds
from termsieve.book.own_corpus_model import LabelClassifier, count_rows
from termsieve.comparison.cache import run_cells
from termsieve.corpora.files import Documents
from termsieve.corpora.reuters import SAMPLE_FILE
from termsieve.selection.options import make_selector
from termsieve.text import TermCounter

ALL_TERMS = "all terms"
MAX_DOCUMENTS = 100_000
FEWEST_FOR_WORKERS = 1_000  # under this, starting a worker takes longer than its work
SAMPLE = BUNDLE / "data" / SAMPLE_FILE


def cross_validate(
    documents: Documents,
    counter: TermCounter,
    methods: Sequence[str],
    sizes: Sequence[int],
    *,
    merge: str | None = None,
    folds: int = 5,
    seed: int = 0,
    n_jobs: int | None = -1,
) -> pd.DataFrame:
    """Held-out F1, in percent, for each method, size and fold; and for `ALL_TERMS`.

    The vocabulary, the selection, the idf and the classifier all come from the other folds.
    """
    if not len(methods) or not len(sizes) or min(sizes) < 1:
        raise ValueError("A comparison needs at least one method, and sizes of at least 1.")
    selectors = {method: make_selector(method, max(sizes), merge) for method in methods}
    data = (documents, assign_folds(documents, folds, seed), counter.get_params(), selectors)
    cells = [{"fold": fold, "sizes": sorted(set(sizes))} for fold in range(folds)]
    n_jobs = n_jobs if len(documents.y) >= FEWEST_FOR_WORKERS else 1
    results = run_cells(_score_fold, data, cells, n_jobs=n_jobs, label="folds")
    return pd.DataFrame([row for rows in results for row in rows])


def summarise(scores: pd.DataFrame, measure: str = "macro_f1") -> pd.DataFrame:
    """The mean of each method and size over the folds, and its standard error."""
    if measure not in MEASURES:
        raise ValueError(f"Unknown measure {measure!r}. Choose one of: {', '.join(MEASURES)}.")
    grouped = scores.groupby(["method", "k"], sort=False, dropna=False)[measure]
    return grouped.agg(mean="mean", error="sem").reset_index()


def recommend(summary: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    """The smallest selection within one standard error of the best one, and that best one."""
    selections = summary[summary["method"] != ALL_TERMS]
    best = selections.loc[selections["mean"].idxmax()]
    close = selections[selections["mean"] >= best["mean"] - best["error"]]
    return close.sort_values(["k", "mean"], ascending=[True, False], kind="stable").iloc[0], best


def _score_fold(
    data: tuple[Documents, np.ndarray, dict[str, Any], dict[str, Any]], fold: int, sizes: list[int]
) -> list[dict[str, Any]]:
    documents, fold_of, settings, selectors = data
    held_out = fold_of == fold
    train, test, _ = count_rows(documents, TermCounter(**settings), ~held_out, held_out)
    y, truth = documents.y[~held_out], documents.y[held_out]

    def scored(method: str, k: float, train: sparse.csr_array, test: sparse.csr_array) -> dict:
        totals = outcomes(truth, LabelClassifier().fit(train, y).predict(test)).sum(axis=0)
        measures = {name: 100 * float(measure(totals)) for name, measure in MEASURES.items()}
        return {"method": method, "k": k, "fold": fold, "terms": train.shape[1], **measures}

    rows = []
    for method, selector in selectors.items():
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "k=.* is more than")  # the column `terms` shows it
            ranking = clone(selector).fit(train, y).ranking_
        rows += [scored(method, k, train[:, ranking[:k]], test[:, ranking[:k]]) for k in sizes]
    return [*rows, scored(ALL_TERMS, np.inf, train, test)]
