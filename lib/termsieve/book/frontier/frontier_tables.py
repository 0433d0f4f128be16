"""The frontier of every corpus in one table, and how the recommended method fares in it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import pandas as pd

from termsieve.book.frontier.frontier import RECOMMENDED, frontier

if TYPE_CHECKING:
    from termsieve.book import Book

CORPORA = ("reuters", "ohsumed", "farm-ads", "rcv1-sample", "news20-rebuilt")


def results(book: "Book", corpora: Sequence[str] = CORPORA) -> pd.DataFrame:
    """Every method on each corpus. The slow peers keep it for the full profile, even on Reuters."""
    tables = (
        book.result(f"frontier_{c}", frontier, c, slow=True).assign(corpus=c) for c in corpora
    )
    return pd.concat(tables, ignore_index=True)


def strongest_rivals(table: pd.DataFrame) -> pd.DataFrame:
    """For each corpus and size, the row of the best method other than the recommended one."""
    rivals = table[table["method"] != RECOMMENDED]
    return rivals.loc[rivals.groupby(["corpus", "n_terms"], sort=False)["percent"].idxmax()]


def recommended_lead(rows: pd.DataFrame) -> pd.Series:
    """The recommended method's lead over each row, as text with its interval."""
    text = map("{:+.1f} ({:+.1f}, {:+.1f})".format, -rows["lead"], -rows["high"], -rows["low"])
    return pd.Series(text, rows.index)
