"""Our results in the layout of Nam and Ho's tables, beside the printed numbers."""

from collections.abc import Sequence

import pandas as pd

from termsieve.book import Book
from termsieve.book.display.tables import MarkdownTable, markdown
from termsieve.book.nam.nam_results import stored_results
from termsieve.book.nam.readings import METHODS, SIZES
from termsieve.book.published import published
from termsieve.book.verdicts import AS_WRITTEN, READINGS, RECONSTRUCTION
from termsieve.comparison import checked_sizes
from termsieve.corpora import Corpus

SOURCES = (*READINGS, "paper")
_ENDINGS = {AS_WRITTEN: "", RECONSTRUCTION: "_reconstruction"}


def corpus_table(corpus: Corpus) -> pd.DataFrame:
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


def corpus_beside_paper(ours: pd.DataFrame) -> pd.DataFrame:
    """Table 3 or 4, from a `corpus_table` with a column that names the corpus."""
    both = published("nam2015_corpora").merge(
        ours, on=["corpus", "category"], suffixes=("_paper", "")
    )
    counted = ("train_docs", "test_docs", "corpus_terms")
    return both.set_index("category")[[name + end for name in counted for end in ("", "_paper")]]


def f1_cells(f1: pd.DataFrame) -> pd.DataFrame:
    """The cells of Tables 5 to 8, a row each, with a column for each reading and for the paper."""
    return _cells(f1, published("nam2015_f1"), ["corpus", "measure", "method", "n_terms"])


def overlap_cells(overlap: pd.DataFrame) -> pd.DataFrame:
    """The cells of Table 9, as `f1_cells` gives the others."""
    keys = ["corpus", "measure", "other_method", "terms"]
    return _cells(overlap, published("nam2015_overlap"), keys)


def printed_cells(book: Book) -> pd.DataFrame:
    """Each printed cell of Tables 5 to 9, with our value under each reading, in percent."""
    f1, overlap = stored_results(book, "f1"), stored_results(book, "overlap")
    cells = pd.concat([f1_cells(f1), overlap_cells(overlap)], ignore_index=True)
    cells = cells.rename(columns={AS_WRITTEN: "literal"}).astype({"table": int, "n_terms": "Int64"})
    keys = ["table", "corpus", "measure", "method", "n_terms", "other_method", "terms"]
    return cells.sort_values("table", kind="stable", ignore_index=True)[
        [*keys, "paper", "literal", RECONSTRUCTION]
    ]


def grid(cells: pd.DataFrame, measure: str, source: str) -> pd.DataFrame:
    """Methods × sizes, as the paper prints them."""
    rows = cells[cells["measure"] == measure]
    table = rows.pivot(index="method", columns="n_terms", values=source)
    return table.loc[list(METHODS)].rename_axis(columns="L").round(2)


def paper_table(book: Book, cells: pd.DataFrame, measure: str, number: int) -> MarkdownTable:
    """One of Tables 5 to 8 under both readings. Each is saved beside the paper's rows."""
    parts = {source: grid(cells, measure, source) for source in SOURCES}
    for reading, ending in _ENDINGS.items():
        table, best = _stacked({"ours": parts[reading], "paper": parts["paper"]})
        book.table(table, f"nam_table_{number}{ending}", bold=best)
    known = {source: part for source, part in parts.items() if part.notna().any(axis=None)}
    return markdown(*_stacked(known))


def table_9(book: Book, overlap: pd.DataFrame) -> pd.DataFrame:
    """Table 9 under both readings. Each is saved beside the paper's columns."""
    keys = ["corpus", "measure", "other_method"]
    cells = overlap_cells(overlap).pivot_table(list(SOURCES), keys, "terms", sort=False)
    table = cells.swaplevel(axis=1)[["only_other", "only_fcfs", "shared"]].round(2)
    for reading, ending in _ENDINGS.items():
        saved = table.loc[:, table.columns.isin([reading, "paper"], level=1)]
        saved = saved.rename(columns={reading: "ours"})
        disputed = overlap[(overlap["reading"] == reading) & (overlap["terms"] == "only_fcfs")]
        saved.insert(0, ("terms in dispute", ""), disputed.set_index(keys)["n_terms"])
        book.table(saved, f"nam_table_9{ending}")
    return table.round(1)


def usable_sizes(sizes: Sequence[int], corpus: Corpus) -> list[int]:
    """The sizes that the vocabulary allows, with a line on those that it or the paper lacks."""
    asked, n_terms = checked_sizes(sizes), corpus.counts.shape[1]
    usable = [size for size in asked if size <= n_terms]
    if not usable:
        raise ValueError(f"Every size is above the {n_terms:,} terms of {corpus.name}: {asked}.")
    if too_large := asked[len(usable) :]:
        print(f"There are only {n_terms:,} terms, so these sizes are left out: {too_large}.")
    if new := [size for size in usable if size not in SIZES]:
        print(f"The paper and the reconstruction lack these sizes: {new}.")
    return usable


def by_source(cells: pd.DataFrame) -> pd.DataFrame:
    """The cells with a row for each reading and for the paper, ready for a plot."""
    keys = ["measure", "method", "n_terms"]
    long = cells.melt(keys, list(SOURCES), "source", "percent").dropna()
    return long.sort_values("measure", kind="stable")


def distances(cells: pd.DataFrame, by: str, readings: Sequence[str] = READINGS) -> pd.DataFrame:
    """The mean absolute difference from the paper in points, for each measure and reading."""
    gaps = cells[list(readings)].sub(cells["paper"], axis="index").abs()
    means = gaps.groupby([cells["measure"], cells[by]], sort=False).mean()
    return pd.concat({name: means.loc[name] for name in cells["measure"].unique()}, axis=1).round(2)


def standing(f1: pd.DataFrame) -> pd.DataFrame:
    """For each rival, the columns where ExFCFS is clearly ahead, level, or clearly behind."""
    rivals = f1[(f1["other"] == "ExFCFS") & (f1["method"] != "ExFCFS")]
    ahead, behind = rivals["high"] < 0, rivals["low"] > 0
    counts = pd.DataFrame({"ahead": ahead, "level": ~ahead & ~behind, "behind": behind})
    sums = counts.groupby([rivals["reading"], rivals["method"].rename("rival")], sort=False).sum()
    return pd.concat({name: sums.loc[name] for name in f1["reading"].unique()}, axis=1)


def _cells(ours: pd.DataFrame, paper: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """The cells that were computed as written, in their order."""
    distinct = ours.drop_duplicates([*keys, "reading"])
    cells = distinct.loc[distinct["reading"] == AS_WRITTEN, keys]
    for reading, rows in distinct.groupby("reading", sort=False):
        values = rows[[*keys, "percent"]].rename(columns={"percent": str(reading)})
        cells = cells.merge(values, how="left")
    if RECONSTRUCTION not in cells:  # none of a reader's sizes is the paper's
        cells[RECONSTRUCTION] = float("nan")
    return cells.merge(paper.rename(columns={"percent": "paper"}), on=keys, how="left")


def _stacked(parts: dict[str, pd.DataFrame]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each method's rows together, and whether a cell is among its source's two best."""
    marks = {name: part.rank(ascending=False, method="min") <= 2 for name, part in parts.items()}
    table, best = (
        pd.concat(frames, names=["source"]).swaplevel().loc[list(METHODS)]
        for frames in (parts, marks)
    )
    return table, best
