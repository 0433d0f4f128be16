"""The table of selected terms, and its way into a spreadsheet."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from termsieve._files import require_plain_name, spreadsheet_text, write_text
from termsieve.filters import categories, ngl

COLUMNS = {
    "rank": "int64",
    "term": object,
    "readable": object,
    "score": "float64",
    "category": object,
    "documents": "int64",
    "documents_in_category": "int64",
    "category_size": "int64",
}


def kept_columns(selector: Any) -> np.ndarray:
    """The columns that a fitted selector keeps, best first."""
    return selector.ranking_[: selector.k]


def term_report(
    selector: Any, terms: ArrayLike, readable: ArrayLike, names: Sequence[Any]
) -> pd.DataFrame:
    """A row for each of `kept_columns`, whose `terms` and `readable` forms are given.

    A term speaks for the category whose documents it marks most surely: the one with the highest
    signed root of χ². Its own score cannot tell, since many scores also reward absence.
    """
    kept, statistics = kept_columns(selector), selector.statistics_
    # Only the kept terms' document counts are read, so the vocabulary's size costs nothing.
    statistics = replace(
        statistics,
        presence=statistics.presence[:, kept],
        total_presence=statistics.total_presence[kept],
    )
    strongest = np.full(len(kept), -np.inf)
    speaks_for, inside = np.zeros(len(kept), np.intp), np.zeros(len(kept))
    for row, category in categories(statistics):
        strength = ngl(category)
        # A term in every document has strength 0 throughout, and goes to the largest category.
        better = (strength > strongest) | ((strength == strongest) & (inside < category.A))
        strongest[better], speaks_for[better] = strength[better], row
        inside[better] = category.A[better]
    values = [
        np.arange(1, len(kept) + 1),
        terms,
        readable,
        selector.scores_[kept],
        [str(names[row]) for row in speaks_for.tolist()],
        statistics.total_presence,
        inside,
        statistics.sizes[speaks_for],
    ]
    return pd.DataFrame(dict(zip(COLUMNS, values, strict=True))).astype(COLUMNS)


def spreadsheet_safe(table: pd.DataFrame) -> pd.DataFrame:
    """The table, with an apostrophe before each text that a spreadsheet would run as a formula."""
    return table.map(lambda cell: spreadsheet_text(cell) if isinstance(cell, str) else cell)


def as_csv(report: pd.DataFrame, separator: str = ",") -> str:
    """Twelve digits of each score, since the last few depend on the order of a sum."""
    return spreadsheet_safe(report).to_csv(
        index=False, sep=separator, float_format="%.12g", lineterminator="\n"
    )


def separator_for(path: str | os.PathLike[str]) -> str:
    """A tab if the name ends in .tsv or .tab, and otherwise a comma."""
    return "\t" if Path(path).suffix.lower() in (".tsv", ".tab") else ","


def write_report(report: pd.DataFrame, path: str | os.PathLike[str]) -> None:
    """Write CSV or TSV, for a spreadsheet."""
    require_plain_name(path, "CSV or TSV")
    text = as_csv(report, separator_for(path))
    # Without a byte-order mark, Excel does not read UTF-8.
    write_text(path, text if text.isascii() else "\ufeff" + text)
