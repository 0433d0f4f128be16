"""Rows of cells under a header, as CSV files and workbooks both hold them."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any

from termsieve._options import option
from termsieve.corpora.files.layout import Layout, Row, places_of

LINES_BEFORE_HEADER = 20

PlacedCells = tuple[str, Sequence[Any]]

_LONGEST_NAME = 1000  # keeps whole documents from being folded and compared as names
_FILLER = re.compile(r"\s*+(:?---+:?\s*)?")  # nothing, or the rule under a Markdown header
_ORANGE_TEXT_TYPES = {"s", "string", "text"}
_ORANGE_TYPES = {*_ORANGE_TEXT_TYPES, "c", "continuous", "d", "discrete", "t", "time", ""}
_ORANGE_FLAG = re.compile(r"class|meta|ignore|weight|[cmiw]|\S+=\S*")


def columns_named(cells: Sequence[Any], layout: Layout) -> int:
    """How many of the wanted columns these cells would name, were they the header."""
    names = [name for name in map(str, cells) if len(name) < _LONGEST_NAME]
    return sum(bool(places_of(name, names)) for _, name in layout.wanted)


def under_header(rows: Iterator[PlacedCells], layout: Layout, advice: str = "") -> Iterator[Row]:
    """Name the cells by the first row or, without a header, by their numbers from 1."""
    first = next((row for row in rows if not _is_blank(row[1])), None)
    if first is None:
        return
    place, cells = first
    if layout.header:
        names = tuple(map(str, cells))
        no_header = (
            f" If that line is a document, pass {option('header', False)} and the columns' "
            f"numbers, counted from 1."
        )
        layout.places(names, f"{place} (the header)", no_header)
        rows = _past_orange_header(rows)
    else:
        names = tuple(str(number) for number in range(1, len(cells) + 1))
        layout.places(names, place, f" Without a header, columns go by number.{advice}")
        rows = chain([first], rows)
    for place, cells in rows:
        # In a table of one column, a lone empty cell is an empty text.
        is_filler = _is_blank(cells) and not len(cells) == len(names) == 1
        if not is_filler and not (layout.header and cells == first[1]):
            yield Row(place, names, cells)


def _is_blank(cells: Sequence[Any]) -> bool:
    return all(_FILLER.fullmatch(str(cell)) for cell in cells)


def _past_orange_header(rows: Iterator[PlacedCells]) -> Iterator[PlacedCells]:
    """Orange writes two more lines under the names: the columns' types, then their flags."""
    opening = list(islice(rows, 2))
    if len(opening) == 2:
        types = {str(cell).strip() for cell in opening[0][1]}
        flags = " ".join(map(str, opening[1][1])).split()
        flagged = all(map(_ORANGE_FLAG.fullmatch, flags)) if flags else types <= _ORANGE_TYPES
        if flagged and types & _ORANGE_TEXT_TYPES:
            return rows
    return chain(opening, rows)
