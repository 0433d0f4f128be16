"""The verdict on every claim, the distance to every printed number, and the place of each table."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from termsieve.book.book import Book
from termsieve.book.catak import catak_claims, catak_tables
from termsieve.book.nam import nam_claims, nam_tables
from termsieve.book.verdicts import AS_WRITTEN, READINGS, RECONSTRUCTION

CLOSE = 2  # points
UNEXPLAINED = "unexplained"


class Item(NamedTuple):
    """A table or figure of a paper."""

    item: str
    content: str
    notebook: str
    output: str = ""  # under outputs/


_CORPORA, _REUTERS, _OHSUMED = "01_corpora", "07_reuters", "08_ohsumed"
_OVERLAP, _GENETIC = "09_categories_and_overlap", "12_genetic_reproduction"
_SEARCH = "11_genetic_objective"
ITEMS = (
    Item("Nam Table 1", "the steps of a filter", "02_presence_scores"),
    Item("Nam Table 2", "the ExFCFS algorithm", "06_exfcfs"),
    Item("Nam Table 3", "Ohsumed's categories", _CORPORA, "tables/nam_table_3.csv"),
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
    Item("Çatak Algorithms 1, 2", "the search", _SEARCH),
    Item("Çatak Figure 1", "the SVM's plane", _SEARCH, "figures/catak_figure_1.png"),
    Item("Çatak Figure 2", "a chromosome", _SEARCH, "figures/catak_figure_2.png"),
    Item("Çatak Table 1", "the corpora", _GENETIC, "tables/catak_table_1.csv"),
    Item("Çatak Table 2", "SVM", _GENETIC, "tables/catak_table_2.csv"),
    Item("Çatak Table 3", "MaxEnt", _GENETIC, "tables/catak_table_3.csv"),
    Item("Çatak Table 4", "SGD", _GENETIC, "tables/catak_table_4.csv"),
    Item("Çatak on convergence", "accuracy", _GENETIC, "figures/catak_convergence_accuracy.png"),
    Item("Çatak Figure 3", "population size", "13_population_size", "figures/catak_figure_3.png"),
)


def claims(book: Book) -> pd.DataFrame:
    """Each claim under each reading, with its rule, verdict, number and notebook."""
    return pd.DataFrame([*nam_claims.verdicts(book), *catak_claims.verdicts(book)])


def cells(book: Book) -> pd.DataFrame:
    """Every printed F1 and accuracy, with our difference from it in points under each reading.

    `explained_by` is the first reading that comes within `CLOSE` points.
    """
    papers = {"Nam": nam_tables.printed_cells(book), "Çatak": catak_tables.printed_cells(book)}
    both = pd.concat(papers, names=["author"]).reset_index()
    table = pd.DataFrame(
        {
            "item": both["author"] + " Table " + both["table"].astype(int).astype(str),
            "paper": both["paper"],
            AS_WRITTEN: (both["literal"] - both["paper"]).round(4),
            RECONSTRUCTION: (both["reconstruction"] - both["paper"]).round(4),
            "stand_in": both["stand_in"].eq(True),
            "of_exfcfs": both["method"].eq("ExFCFS"),
        }
    )
    close = [table[reading].abs() <= CLOSE for reading in READINGS]
    return table.assign(explained_by=np.select(close, READINGS, UNEXPLAINED))


def counts(differences: pd.DataFrame) -> pd.DataFrame:
    """How many `cells` of each table each reading explains, and its mean absolute difference."""
    everything = pd.concat([differences, differences.assign(item="all")], ignore_index=True)
    groups = pd.crosstab(everything["item"], everything["explained_by"])
    groups = groups.reindex(columns=[*READINGS, UNEXPLAINED], fill_value=0)
    gaps = everything[list(READINGS)].abs().groupby(everything["item"]).mean().round(1)
    order = [*(item.item for item in ITEMS if item.item in groups.index), "all"]
    parts = {"cells": groups, "mean absolute difference": gaps}
    return (
        pd.concat(parts, axis="columns").loc[order].rename_axis(index="table", columns=[None] * 2)
    )
