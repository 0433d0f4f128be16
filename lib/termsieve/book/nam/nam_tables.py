"""Our results in the layout of Nam and Ho's tables, beside the published numbers."""

from typing import TYPE_CHECKING, Any

import pandas as pd

from termsieve.book.nam import ablation
from termsieve.book.nam import nam_studies as nam
from termsieve.book.nam.protocol import METHODS
from termsieve.book.published import published

if TYPE_CHECKING:
    from termsieve.book import Book

CORPORA = ("reuters", "ohsumed")
STUDIES = {
    "corpus": nam.corpus_table,
    "f1": nam.f1_by_size,
    "categories": nam.f1_by_category,
    "overlap": nam.overlap,
    "rates": nam.reduction_rates,
    "thinned": nam.f1_with_thinned_category,
    "merges": ablation.merges,
    "factors": ablation.factors,
    "places": ablation.places,
    "choices": ablation.open_choices,
}


def results(book: "Book", kind: str, corpus: str | None = None, **settings: Any) -> pd.DataFrame:
    """One of the `STUDIES`, on one corpus or both, with a column that names the corpus."""
    tables = [
        book.result(f"nam_{kind}_{name}", STUDIES[kind], name, **settings).assign(corpus=name)
        for name in ([corpus] if corpus else CORPORA)
    ]
    return pd.concat(tables, ignore_index=True)


def corpus_beside_paper(ours: pd.DataFrame) -> pd.DataFrame:
    """Table 3 or 4."""
    both = published("nam2015_corpora").merge(
        ours, on=["corpus", "category"], suffixes=("_paper", "")
    )
    counted = ("train_docs", "test_docs", "corpus_terms")
    return both.set_index("category")[[name + end for name in counted for end in ("", "_paper")]]


def f1_beside_paper(ours: pd.DataFrame) -> pd.DataFrame:
    """The cells of Tables 5 to 8, a row each: `ours`, `paper` and their `difference`."""
    keys = ["corpus", "measure", "method", "n_terms"]
    return _beside(ours.drop_duplicates(keys)[[*keys, "percent"]], published("nam2015_f1"), keys)


def overlap_beside_paper(ours: pd.DataFrame) -> pd.DataFrame:
    """The cells of Table 9, a row each."""
    keys = ["corpus", "measure", "other_method", "terms"]
    return _beside(ours, published("nam2015_overlap"), keys)


def grid(cells: pd.DataFrame, measure: str, values: str = "ours") -> pd.DataFrame:
    """Methods × sizes, as the paper prints them."""
    table = cells[cells["measure"] == measure].pivot(
        index="method", columns="n_terms", values=values
    )
    return table.loc[list(METHODS)].rename_axis(columns="L").round(2)


def beside(cells: pd.DataFrame, measure: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """One of Tables 5 to 8 with our row above the paper's, and the two best of each column."""
    parts = {source: grid(cells, measure, source) for source in ("ours", "paper")}
    marks = {
        source: part.rank(ascending=False, method="min") <= 2 for source, part in parts.items()
    }
    table, bold = (
        pd.concat(frames, names=["source"]).swaplevel().loc[list(METHODS)]
        for frames in (parts, marks)
    )
    return table, bold


def distance(cells: pd.DataFrame) -> pd.DataFrame:
    """How far our cells are from the paper's, in points, for each corpus and measure."""
    gaps = cells.assign(absolute=cells["difference"].abs()).groupby(
        ["corpus", "measure"], sort=False
    )
    summary = {
        "cells": gaps["difference"].count(),
        "mean difference": gaps["difference"].mean(),
        "mean absolute difference": gaps["absolute"].mean(),
        "largest": gaps["absolute"].max(),
    }
    return pd.DataFrame(summary).round(2)


def standing(table: pd.DataFrame) -> pd.DataFrame:
    """For each rival, how often ExFCFS is clearly ahead, clearly behind, or too close to call."""
    rivals = table[(table["other"] == "ExFCFS") & (table["method"] != "ExFCFS")]
    ahead, behind = rivals["high"] < 0, rivals["low"] > 0
    counts = pd.DataFrame({"ahead": ahead, "level": ~ahead & ~behind, "behind": behind})
    by_rival = counts.groupby([rivals["measure"], rivals["method"].rename("rival")], sort=False)
    return (
        by_rival.sum()
        .unstack("measure", sort=False)
        .swaplevel(axis=1)
        .sort_index(axis=1, level=0, sort_remaining=False)
    )


def _beside(ours: pd.DataFrame, paper: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    printed = paper.rename(columns={"percent": "paper"})
    both = ours.rename(columns={"percent": "ours"}).merge(printed, on=keys, how="left")
    return both.assign(difference=both["ours"] - both["paper"])
