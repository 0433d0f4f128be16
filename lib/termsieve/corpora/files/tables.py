"""Cells under a header: CSV and TSV as programs and spreadsheets save them, and workbooks."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

from termsieve._options import option
from termsieve.corpora.files import limits
from termsieve.corpora.files.lines import open_bytes, read_lines
from termsieve.corpora.files.rows import Layout, Row, find_column, places_of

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


def read_workbook(path: Path, layout: Layout) -> Iterator[Row]:
    """The rows of the one sheet that holds anything, or of the one that is named."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with open_bytes(path) as file:
            sheet = _sheet(CalamineWorkbook.from_filelike(file), path, layout.sheet)
        rows = sheet.to_python(skip_empty_area=False)
    except CalamineError as error:
        raise ValueError(f"{path} cannot be read as a workbook: {error}.") from error
    for (top, column), (bottom, _) in sheet.merged_cell_ranges or ():
        # A cell that is merged downwards, as a label often is, belongs to each of its rows.
        for row in rows[top + 1 : bottom + 1]:
            row[column : column + 1] = rows[top][column : column + 1]
    opening = rows[: LINES_BEFORE_HEADER + 1] if layout.header else []
    start = max(range(len(opening)), key=lambda row: columns_named(rows[row], layout), default=0)
    cells = (
        (f"{path}, sheet {sheet.name!r}, row {number}", list(map(_shown, row)))
        for number, row in enumerate(rows[start:], start=start + 1)
    )
    return under_header(cells, layout)


def _sheet(workbook: Any, path: Path, wanted: str | None) -> Any:
    names = workbook.sheet_names
    if wanted is not None:
        place = find_column("sheet", str(wanted), names, str(path), what="sheet")
        return workbook.get_sheet_by_name(names[place])
    filled = [sheet for sheet in map(workbook.get_sheet_by_name, names) if sheet.height]
    if len(filled) > 1:
        raise ValueError(
            f"{path} has {len(filled)} sheets: {', '.join(repr(one.name) for one in filled)}. "
            f"Choose one with {option('sheet')}."
        )
    return filled[0] if filled else workbook.get_sheet_by_index(0)


def _shown(cell: object) -> object:
    """A workbook keeps every number as a float, and a date as a date."""
    if isinstance(cell, float):
        return int(cell) if cell.is_integer() else cell
    return cell if isinstance(cell, str | int) else str(cell)
