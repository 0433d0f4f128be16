"""ExFCFS taken apart: its two factors, other readings of them, and the paper's open choices."""

from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from termsieve.book.nam.readings import PROTOCOL, STOP_LISTS, with_stop_list
from termsieve.comparison import Protocol
from termsieve.corpora import Corpus
from termsieve.filters import Category, FilterSelector, categories, exfcfs, fcfs, gather, separation

# Options of TfidfTransformer; None is the default, (1 + log tf) · idf in rows of unit length.
WEIGHTINGS: dict[str, dict[str, Any] | None] = {
    "log tf, unit rows": None,
    "raw tf, unit rows": {},
    "log tf, rows not scaled": {"sublinear_tf": True, "norm": None},
    "raw tf, rows not scaled": {"norm": None},
}
# How a document with several categories is trained on, and how it is scored.
LABELLINGS = ("copies", "one classifier a category", "single-label documents")


class Choices(NamedTuple):
    """One way to settle three points that the paper leaves open. The defaults are ours."""

    weighting: str = "log tf, unit rows"
    stop_list: str = "english"
    labelling: str = "copies"


COMBINATIONS = [Choices(*three) for three in product(WEIGHTINGS, STOP_LISTS, LABELLINGS)]
# By the point that is changed, and its new reading.
SINGLE_CHANGES = {
    ("default", "default"): Choices(),
    **{("TF-IDF", name): Choices(weighting=name) for name in list(WEIGHTINGS)[1:]},
    ("stop list", "no stop list"): Choices(stop_list="none"),
    ("stop list", "SMART stop list"): Choices(stop_list="smart"),
    **{("labels", name): Choices(labelling=name) for name in LABELLINGS[1:]},
}


def with_stop_lists(corpus: Corpus) -> dict[str, Corpus]:
    """The corpus under each stop list, so that each is counted once."""
    return {name: with_stop_list(corpus, name) for name in STOP_LISTS}


def experiment(corpora: dict[str, Corpus], choices: Choices) -> tuple[Corpus, Protocol]:
    """The corpus and the protocol for `compare`, given the result of `with_stop_lists`."""
    corpus = corpora[choices.stop_list]
    if choices.labelling == "single-label documents":
        corpus = corpus.rows(corpus.membership.sum(axis=1) == 1)
    copies = choices.labelling != "one classifier a category"
    return corpus, replace(PROTOCOL, copies=copies, tfidf=WEIGHTINGS[choices.weighting])


def size_only(c: Category) -> np.ndarray:
    """ExFCFS without its separation factor."""
    return fcfs(c) / c.n_c


def separation_only(c: Category) -> np.ndarray:
    """ExFCFS without its size factor."""
    return fcfs(c) / separation(c)


# From FCFS to ExFCFS, one change at a time.
STEPS = {
    "FCFS, mean": FilterSelector(fcfs, merge="mean"),
    "FCFS, max": FilterSelector(fcfs, merge="max"),
    "size only": FilterSelector(size_only, merge="max"),
    "separation only": FilterSelector(separation_only, merge="max"),
    "ExFCFS": FilterSelector(exfcfs, merge="max"),
}


def places(corpus: Corpus, size: int = 60) -> pd.DataFrame:
    """How many of the kept terms owe their place to each category, at each step."""
    train = corpus.train.with_copies()
    sums = gather(train.counts, train.labels)
    table = pd.DataFrame(
        {
            "category": sums.classes,
            "documents": sums.sizes.astype(int),
            "separation": np.round([separation(c) for _, c in categories(sums)], 6),
        }
    )
    for step, method in STEPS.items():
        fitted = FilterSelector(method.criterion, size, method.merge).fit_statistics(sums)
        values = fitted.category_scores_[:, fitted.get_support()]
        parts = values * sums.sizes[:, None] if method.merge == "mean" else values
        table[step] = np.bincount(parts.argmax(axis=0), minlength=len(table))
    return table


def lead_over_best_rival(table: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """ExFCFS's `percent`, and its `lead` and interval, from the other methods' leads over it."""
    rivals = table[table["method"] != "ExFCFS"]
    best = rivals.loc[rivals.groupby(keys, sort=False)["percent"].idxmax()].set_index(keys)
    turned = {"lead": -best["lead"], "low": -best["high"], "high": -best["low"]}
    return pd.DataFrame({"percent": best["percent"] - best["lead"], **turned})
