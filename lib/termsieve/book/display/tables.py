"""Tables for a page, a spreadsheet and print."""

import re
from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from termsieve.book.verdicts import Verdict
from termsieve.comparison import flat

# A cell up to this long is a value, which stays on one line. A longer one is prose, which wraps.
_VALUE_LENGTH = 28
_HTML_VALUE = re.compile(rf"<(td|th)((?: \w+=[^>]*)?>)(?=[^<]{{1,{_VALUE_LENGTH}}}<)(?=[^<]*[ -])")
_NOWRAP = 'style="white-space: nowrap"'
# A header over several columns is ruled, to show which they are.
_SPAN = 'style="text-align: left; border-left: 1px solid gray; border-bottom: 1px solid gray"'
_MARKDOWN = str.maketrans({"|": r"\|", "$": r"\$", "\n": " "})


def to_html(frame: pd.DataFrame) -> str:
    """pandas' HTML with values that do not break. JupyterLab strips all but inline styles."""
    head, end, body = frame._repr_html_().rpartition("</thead>")
    return head.replace('halign="left"', _SPAN) + end + _HTML_VALUE.sub(rf"<\1 {_NOWRAP}\2", body)


def top_terms(scores: Mapping[str, np.ndarray], terms: np.ndarray, n: int = 12) -> pd.DataFrame:
    """A column of the n best terms for each named vector of scores."""
    best = {
        name.strip(): terms[np.argsort(-values, stable=True)[:n]] for name, values in scores.items()
    }
    return pd.DataFrame(best, pd.RangeIndex(1, n + 1, name="rank"))


def markdown(frame: pd.DataFrame, bold: pd.DataFrame | None = None) -> "MarkdownTable":
    """A table whose bold cells and links survive on a repository page, which strips CSS."""
    cells = frame.map(lambda value: f"{value:.2f}" if isinstance(value, float) else str(value))
    cells = cells.mask(frame.isna(), "")
    if bold is not None:
        cells = cells.mask(bold, "**" + cells + "**")
    return MarkdownTable(flat(cells))


def verdict_table(verdicts: Iterable[Verdict]) -> "MarkdownTable":
    """A row for each claim and reading. A claim's statement and rule are shown once."""
    table = pd.DataFrame(verdicts)
    for column in ("statement", "rule"):
        table[column] = table[column].mask(table.duplicated(["claim", column]), "")
    table["verdict"] = "**" + table["verdict"] + "**"
    columns = ["statement", "rule", "reading", "verdict", "number"]
    return markdown(table.set_index("claim")[columns])


class MarkdownTable:
    """A table of text, shown as Markdown."""

    def __init__(self, table: pd.DataFrame) -> None:
        self.table = table
        self.text = _markdown_text(table)

    def __repr__(self) -> str:
        return self.text

    def _repr_markdown_(self) -> str:
        return _markdown_text(self.table.map(_unbroken))


def _markdown_text(table: pd.DataFrame) -> str:
    rows = [table.columns, ["---"] * table.shape[1], *table.to_numpy()]
    lines = (" | ".join(str(cell).translate(_MARKDOWN) for cell in row) for row in rows)
    return "\n".join(f"| {line} |" for line in lines)


def _unbroken(value: object) -> str:
    text = str(value)
    if len(text) > _VALUE_LENGTH:
        return text
    text = text.replace(" ", "\N{NO-BREAK SPACE}")
    return f"<span {_NOWRAP}>{text}</span>" if "-" in text[1:] else text
