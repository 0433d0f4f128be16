"""CSV and TSV, as programs and spreadsheets save them."""

import csv
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from termsieve._options import option
from termsieve.corpora.files import limits
from termsieve.corpora.files.grid import (
    LINES_BEFORE_HEADER,
    PlacedCells,
    columns_named,
    under_header,
)
from termsieve.corpora.files.layout import Layout, Row
from termsieve.corpora.files.lines import read_lines

SEPARATORS = ",\t;|"
_LONGEST_HEADER = 100_000


def read_delimited(path: Path, layout: Layout, usual_separator: str) -> Iterator[Row]:
    """The rows below the header, which is the first row that names the wanted columns."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.DOCUMENT_CHARACTERS))
    given = _checked_separator(layout)
    lines = read_lines(path, layout.encoding)
    opening = list(islice(lines, LINES_BEFORE_HEADER + 1))
    start, separator = 0, given or usual_separator
    if layout.header and opening:
        start, separator = _find_header(opening, given or usual_separator + SEPARATORS, layout)
    cells = _cells(chain(opening[start:], lines), separator, layout, path, start)
    advice = f" If {separator!r} is not what parts them, pass {option('separator')}."
    fewest = None
    for place, names, values in under_header(cells, layout, advice):
        # Some programs leave out the empty cells at the end of a row.
        fewest = fewest or max(layout.places(names, place)) + 1
        if not fewest <= len(values) <= len(names):
            raise _misshapen(Row(place, names, values), fewest, separator, layout)
        if separator == "\t" and layout.quotes is None and _swallowed_rows(values, len(names)):
            raise ValueError(
                f"{place}: a quotation mark opens a field that runs over what look like other "
                f"rows. Pass {option('quotes', False)} if such marks are plain text, or "
                f"{option('quotes', True)} if not."
            )
        yield Row(place, names, [*values, *[""] * (len(names) - len(values))])


def _checked_separator(layout: Layout) -> str | None:
    separator = "\t" if layout.separator in ("tab", r"\t") else layout.separator
    for name, mark in (("separator", separator or ","), ("quote_char", layout.quote_char)):
        if not isinstance(mark, str) or len(mark) != 1 or mark in "\r\n":
            raise ValueError(f"{option(name)} takes one character, not {mark!r}.")
    if layout.quote_char in (separator or SEPARATORS) + " ":
        raise ValueError(f"{layout.quote_char!r} cannot enclose a field, since it parts them.")
    return separator


def _reader(lines: Iterable[str], separator: str, layout: Layout, strict: bool) -> Any:
    return csv.reader(
        lines,
        delimiter=separator,
        quotechar=layout.quote_char,
        quoting=csv.QUOTE_NONE if layout.quotes is False and strict else csv.QUOTE_MINIMAL,
        skipinitialspace=True,
        strict=strict,
    )


def _find_header(opening: list[str], separators: str, layout: Layout) -> tuple[int, str]:
    """The line and separator that name the most wanted columns; failing that, the first line."""
    lines = [line[:_LONGEST_HEADER] for line in opening]

    def merit(candidate: tuple[int, str]) -> tuple[int, bool, int, int]:
        start, separator = candidate
        names: list[str] = next(_reader(lines[start:], separator, layout, strict=False), [])
        return columns_named(names, layout), bool(lines[start].strip()), -start, len(names)

    return max(((start, mark) for start in range(len(lines)) for mark in separators), key=merit)


def _cells(
    lines: Iterable[str], separator: str, layout: Layout, path: Path, skipped: int
) -> Iterator[PlacedCells]:
    rows = _reader(lines, separator, layout, strict=True)
    line = skipped + 1
    try:
        for cells in rows:
            if line == skipped + 1 and layout.header and layout.quotes is False:
                cells = [name.strip(layout.quote_char) for name in cells]
            if not (len(cells) == 1 and cells[0].strip() in ("```", "```csv", "```tsv")):
                yield f"{path}, line {line}", cells
            line = skipped + rows.line_num + 1
    except csv.Error as error:
        raise ValueError(
            f"{path}, line {line}: a quoted field does not close properly, or is past the limit of "
            f"{limits.DOCUMENT_CHARACTERS:,} characters ({error!s:.80}). Double each quotation "
            f"mark inside a field, or pass {option('quotes', False)} if they are all plain text."
        ) from error


def _misshapen(row: Row, fewest: int, separator: str, layout: Layout) -> ValueError:
    found = len(row.values)
    lacking = f", so it has no {row.names[fewest - 1]!r}" if found < fewest else ""
    return ValueError(
        f"{row.place} has {found} field{'s' * (found > 1)}, but the "
        f"{'header' if layout.header else 'first row'} has {len(row.names)}{lacking}. A text that "
        f"holds {separator!r} or a line break must be in quotes ({layout.quote_char}). For other "
        f"marks, pass {option('quote_char')} or {option('separator')}."
    )


def _swallowed_rows(cells: Iterable[str], width: int) -> bool:
    """Many TSV files never quote, so a text that starts with " can hide the rows below it."""
    return any(
        "\n" in cell and cell.count("\t") == cell.count("\n") * (width - 1) for cell in cells
    )
