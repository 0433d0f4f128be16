"""The verdict on every claim, and the place of every table and figure."""

from typing import TYPE_CHECKING, NamedTuple

import pandas as pd

from termsieve.book.catak import catak_claims, catak_tables
from termsieve.book.nam import nam_claims, nam_tables

if TYPE_CHECKING:
    from termsieve.book import Book


class Item(NamedTuple):
    """A table or figure of a paper."""

    item: str
    content: str
    notebook: str
    output: str = ""  # under outputs/


_CORPORA, _REUTERS, _OHSUMED = "01_corpora", "07_reuters", "08_ohsumed"
_OVERLAP, _GENETIC = "09_categories_and_overlap", "12_genetic_reproduction"
ITEMS = (
    Item("Nam Table 1", "the steps of a filter", "02_presence_scores"),
    Item("Nam Table 2", "the ExFCFS algorithm", "06_exfcfs"),
    Item("Nam Table 3", "Ohsumed's categories", _OHSUMED, "tables/nam_table_3.csv"),
    Item("Nam Table 4", "Reuters' categories", _CORPORA, "tables/nam_table_4.csv"),
    Item("Nam Table 5", "Macro-F1, Reuters", _REUTERS, "tables/nam_table_5.csv"),
    Item("Nam Table 6", "Micro-F1, Reuters", _REUTERS, "tables/nam_table_6.csv"),
    Item("Nam Table 7", "Macro-F1, Ohsumed", _OHSUMED, "tables/nam_table_7.csv"),
    Item("Nam Table 8", "Micro-F1, Ohsumed", _OHSUMED, "tables/nam_table_8.csv"),
    Item("Nam Table 9", "shared and disputed terms", _OVERLAP, "tables/nam_table_9.csv"),
    Item("Nam Figure 1", "F1 by category, Reuters", _OVERLAP, "figures/nam_figure_1.png"),
    Item("Nam Figure 2", "F1 by category, Ohsumed", _OVERLAP, "figures/nam_figure_2.png"),
    Item("Nam Figure 3", "reduction rate, Reuters", _OVERLAP, "figures/nam_figure_3.png"),
    Item("Nam Figure 4", "reduction rate, Ohsumed", _OVERLAP, "figures/nam_figure_4.png"),
    Item("Çatak Algorithms 1, 2", "the search", "11_genetic_objective"),
    Item("Çatak Table 1", "the corpora", _GENETIC, "tables/catak_table_1.csv"),
    Item("Çatak Table 2", "SVM", _GENETIC, "tables/catak_table_2.csv"),
    Item("Çatak Table 3", "MaxEnt", _GENETIC, "tables/catak_table_3.csv"),
    Item("Çatak Table 4", "SGD", _GENETIC, "tables/catak_table_4.csv"),
    Item("Çatak on convergence", "accuracy", _GENETIC, "figures/catak_convergence_accuracy.png"),
    Item("Çatak Figure 3", "population size", "13_population_size", "figures/catak_figure_3.png"),
)


def claims(book: "Book") -> pd.DataFrame:
    """N1 to N5 and C1 to C4, each with its rule, verdict, number and notebook."""
    return pd.DataFrame([*nam_claims.verdicts(book), *catak_claims.verdicts(book)])


def index(book: "Book") -> pd.DataFrame:
    """`ITEMS`, with each table's mean absolute difference from the printed one."""
    table, gaps = pd.DataFrame(ITEMS), _nam_gaps(book) | _catak_gaps(book)
    return table.assign(mean_absolute_difference=table["item"].map(gaps))


def _nam_gaps(book: "Book") -> dict[str, str]:
    gaps = {}
    for number, corpus in ((3, "ohsumed"), (4, "reuters")):
        both = nam_tables.corpus_beside_paper(nam_tables.results(book, "corpus", corpus))
        gaps[f"Nam Table {number}"] = f"{_gap(both, ['train_docs', 'test_docs']):.2f} documents"
    f1 = nam_tables.f1_beside_paper(nam_tables.results(book, "f1"))
    overlap = nam_tables.overlap_beside_paper(nam_tables.results(book, "overlap"))
    for number, cells in pd.concat([f1, overlap]).groupby("table"):
        gaps[f"Nam Table {number}"] = f"{cells['difference'].abs().mean():.2f} points"
    return gaps


def _catak_gaps(book: "Book") -> dict[str, str]:
    sizes = catak_tables.corpus_beside_paper(catak_tables.results(book, "corpus", "farm-ads"))
    gaps = {"Çatak Table 1": f"{_gap(sizes, ['train_docs', 'test_docs']):.0f} rows (Farm-Ads)"}
    cells = catak_tables.cells_beside_paper(catak_tables.results(book, "masks"))
    for number, rows in cells.groupby("table"):
        same = rows["corpus"] == rows["original"]
        own, stand_ins = (_gap(part, catak_tables.MEASURES) for part in (rows[same], rows[~same]))
        gaps[f"Çatak Table {number}"] = f"{own:.3f} (Farm-Ads), {stand_ins:.3f} (stand-ins)"
    return gaps


def _gap(table: pd.DataFrame, columns: list[str]) -> float:
    printed = table[[f"{column}_paper" for column in columns]].to_numpy()
    return float(abs(table[columns].to_numpy() - printed).mean())
