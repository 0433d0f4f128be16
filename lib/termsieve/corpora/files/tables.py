"""Cells under a header: CSV and TSV as programs and spreadsheets save them, and workbooks."""

import csv
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import chain, islice
from pathlib import Path
from typing import Any

from termsieve._options import option
from termsieve.corpora.files import limits
from termsieve.corpora.files.lines import open_bytes, read_lines
from termsieve.corpora.files.rows import Layout, Row, place_of, places_of, split_path

LINES_BEFORE_HEADER = 20
SEPARATORS = ",\t;|"

PlacedCells = tuple[str, Sequence[Any]]

_LONGEST_HEADER = 100_000
_LONGEST_NAME = 1000  # keeps whole documents from being folded and compared as names
_FILLER = re.compile(r"\s*+(:?---+:?\s*)?")  # nothing, or the rule under a Markdown header
_FENCES = ("```", "```csv", "```tsv")
_ORANGE_TEXT_TYPES = {"s", "string", "text"}
_ORANGE_TYPES = {*_ORANGE_TEXT_TYPES, "c", "continuous", "d", "discrete", "t", "time", ""}
_ORANGE_FLAG = re.compile(r"class|meta|ignore|weight|[cmiw]|\S+=\S*")


def read_delimited(path: Path, layout: Layout, usual_separator: str) -> Iterator[Row]:
    """The rows below the header, which is the first row that names the wanted columns."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.DOCUMENT_CHARACTERS))
    given = _checked_separator(layout)
    lines = read_lines(path, layout.encoding, layout.verbatim)
    opening = list(islice(lines, LINES_BEFORE_HEADER + 1))
    start, separator = 0, given or usual_separator
    if layout.header and opening:
        start, separator = _find_header(opening, given or usual_separator + SEPARATORS, layout)
    cells = _cells(chain(opening[start:], lines), separator, layout, path, start)
    if any(line.strip() in _FENCES for line in opening[: start + 1]):
        cells = (row for row in cells if "".join(row[1]).strip() not in _FENCES)
    advice = f" If {separator!r} is not what parts them, pass {option('separator')}."
    fewest = None
    for place, names, values, _ in _under_header(cells, layout, advice):
        # Some programs leave out the empty cells at the end of a row.
        fewest = fewest or 1 + max(split_path(name, names)[0][0] for _, name in layout.wanted)
        if not fewest <= len(values) <= len(names) and not _is_empty(values):
            raise _misshapen(Row(place, names, values), fewest, separator, layout)
        if separator == "\t" and layout.quotes is None and _swallowed_rows(values, len(names)):
            raise ValueError(
                f"{place}: a quotation mark opens a field that runs over what look like other "
                f"rows. Pass {option('quotes', False)} if such marks are plain text, or "
                f"{option('quotes', True)} if not."
            )
        yield Row(place, names, [*values[: len(names)], *[""] * (len(names) - len(values))])


def read_workbook(path: Path, layout: Layout) -> Iterator[Row]:
    """The rows of one sheet, which is read whole."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with open_bytes(path) as file:
            sheet = _sheet(CalamineWorkbook.from_filelike(file), path, layout)
        rows = sheet.to_python(skip_empty_area=False)
    except CalamineError as error:
        raise ValueError(f"{path} cannot be read as a workbook: {error}.") from error
    for (top, column), (bottom, _) in sheet.merged_cell_ranges or ():
        # A cell that is merged downwards, as a label often is, belongs to each of its rows.
        for row in rows[top + 1 : bottom + 1]:
            row[column : column + 1] = rows[top][column : column + 1]
    start, margin = 0, 0
    if layout.header and rows:
        start, margin = _header_row(rows, layout), sheet.start[1]
        # A name that is merged sideways, over a column for each label, names them all.
        for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
            header = rows[start]
            name = header[left : left + 1] if top <= start <= bottom else []
            if any(places_of(label, list(map(str, name))) for label in layout.columns("label")):
                header[left : right + 1] = name * len(header[left : right + 1])
    cells = (
        (f"{path}, sheet {sheet.name!r}, row {number}", list(map(_whole_as_int, row[margin:])))
        for number, row in enumerate(rows[start:], start=start + 1)
    )
    for place, names, values, _ in _under_header(cells, layout):
        yield Row(place, names, [None if value == "" else value for value in values])


def _columns_named(cells: Sequence[Any], layout: Layout) -> int:
    """How many of the wanted columns these cells would name, were they the header."""
    names = [name for name in map(str, cells) if len(name) < _LONGEST_NAME]
    return sum(bool(split_path(name, names)[0]) for _, name in layout.wanted)


def _under_header(rows: Iterator[PlacedCells], layout: Layout, advice: str = "") -> Iterator[Row]:
    """Name the cells by the first row or, without a header, by their numbers from 1."""
    # An empty row is no document to learn from, but one that is written out keeps its place.
    verbatim = layout.verbatim
    is_above = _is_blank_line if verbatim and not layout.header else _is_filler
    if (first := next((row for row in rows if not is_above(row[1])), None)) is None:
        return
    place, header = first
    if layout.header:
        names = tuple(map(str, header))
        no_header = (
            f" If that line is a document, pass {option('header', False)} and the columns' "
            f"numbers, counted from 1."
        )
        layout.places(names, f"{place} (the header)", no_header)
        _warn_of_numbered_labels(names, layout)
        rows = _past_rest_of_header(rows)
    else:
        names = tuple(str(number) for number in range(1, len(header) + 1))
        layout.places(names, place, f" Without a header, columns go by number.{advice}")
        rows = chain([first], rows)
    is_gap = _is_blank_line if verbatim else _is_filler
    # In a table of one column, a blank line is an empty text, and the header's word may be a text.
    keeps_all = verbatim and len(names) == 1
    for place, cells in rows:
        if keeps_all or not (is_gap(cells) or (layout.header and cells == header)):
            yield Row(place, names, cells)


def _warn_of_numbered_labels(names: Sequence[str], layout: Layout) -> None:
    """pandas and R save columns that shared a name as label, label.1, label.2."""
    if len(labels := layout.columns("label")) == 1:
        numbered = re.compile(rf"{re.escape(labels[0])}[._]\d+", re.I)
        if others := list(filter(numbered.fullmatch, names)):
            warnings.warn(
                f"Only the column {labels[0]!r} is read, and not {others[0]!r}. If that holds more "
                f"labels, name each such column with {option('label')}.",
                stacklevel=2,
            )


def _is_empty(cells: Sequence[Any]) -> bool:
    return not any(str(cell).strip() for cell in cells)


def _is_blank_line(cells: Sequence[Any]) -> bool:
    return len(cells) <= 1 and _is_empty(cells)


def _is_filler(cells: Sequence[Any]) -> bool:
    return all(_FILLER.fullmatch(str(cell)) for cell in cells)


def _past_rest_of_header(rows: Iterator[PlacedCells]) -> Iterator[PlacedCells]:
    """Under the names, Markdown draws a rule, and Orange writes lines of types and flags."""
    opening = list(islice(rows, 2))
    if opening and _is_filler(opening[0][1]) and not _is_empty(opening[0][1]):
        return chain(opening[1:], rows)
    if len(opening) == 2:
        types = {str(cell).strip() for cell in opening[0][1]}
        flags = " ".join(map(str, opening[1][1])).split()
        flagged = all(map(_ORANGE_FLAG.fullmatch, flags)) if flags else types <= _ORANGE_TYPES
        if flagged and types & _ORANGE_TEXT_TYPES:
            return rows
    return chain(opening, rows)


def _checked_separator(layout: Layout) -> str | None:
    separator = "\t" if layout.separator in ("tab", r"\t") else layout.separator
    for name, mark in (("separator", separator or ","), ("quote_char", layout.quote_char)):
        if not isinstance(mark, str) or len(mark) != 1 or mark in "\r\n":
            raise ValueError(f"{option(name)} takes one character, not {mark!r}.")
    if layout.quote_char in (separator or SEPARATORS) + " ":
        raise ValueError(f"{layout.quote_char!r} cannot enclose a field, since it parts them.")
    return separator


def _reader(lines: Iterable[str], separator: str, layout: Layout, **dialect: Any) -> Any:
    usual: dict[str, Any] = {
        "quoting": csv.QUOTE_NONE if layout.quotes is False else csv.QUOTE_MINIMAL,
        "skipinitialspace": True,
    }
    return csv.reader(lines, delimiter=separator, quotechar=layout.quote_char, **usual | dialect)


def _find_header(opening: list[str], separators: str, layout: Layout) -> tuple[int, str]:
    """The line and separator that name the most wanted columns; failing that, the first line."""
    lines = [line[:_LONGEST_HEADER] for line in opening]

    def merit(candidate: tuple[int, str]) -> tuple[int, bool, int, int]:
        start, separator = candidate
        rows = _reader(lines[start:], separator, layout, quoting=csv.QUOTE_MINIMAL)
        names: list[str] = next(rows, [])
        return _columns_named(names, layout), bool(lines[start].strip()), -start, len(names)

    return max(((start, mark) for start in range(len(lines)) for mark in separators), key=merit)


def _cells(
    lines: Iterable[str], separator: str, layout: Layout, path: Path, skipped: int
) -> Iterator[PlacedCells]:
    """Each row's place and cells, without the blank lines at the end of the file."""
    of_this_row: list[str] = []

    def noted() -> Iterator[str]:
        for line in lines:
            of_this_row.append(line)
            yield line

    number, blank_lines, verbatim = skipped + 1, 0, layout.verbatim
    try:
        for cells in _reader(noted(), separator, layout, strict=True):
            if verbatim:
                cells = _with_leading_spaces(cells, of_this_row, separator, layout)
            if number == skipped + 1 and layout.header and layout.quotes is False:
                cells = [name.strip(layout.quote_char) for name in cells]
            if cells:
                for line in range(number - blank_lines, number):
                    yield f"{path}, line {line}", []
                yield f"{path}, line {number}", cells
            blank_lines = 0 if cells else blank_lines + 1
            number += len(of_this_row)
            of_this_row.clear()
    except csv.Error as error:
        raise ValueError(
            f"{path}, line {number}: a quoted field does not close properly, or is past the limit "
            f"of {limits.DOCUMENT_CHARACTERS:,} characters ({error!s:.80}). Double each quotation "
            f"mark inside a field, or pass {option('quotes', False)} if they are all plain text."
        ) from error


def _with_leading_spaces(
    cells: list[str], lines: list[str], separator: str, layout: Layout
) -> list[str]:
    """The parser skips the spaces after a separator, so that a quotation mark may follow them."""
    if not any(line.startswith(" ") or f"{separator} " in line for line in lines):
        return cells
    spaced = next(_reader(lines, separator, layout, skipinitialspace=False))
    if len(spaced) != len(cells):
        return cells
    return [
        whole if whole.lstrip(" ") == cell else cell
        for whole, cell in zip(spaced, cells, strict=True)
    ]


def _misshapen(row: Row, fewest: int, separator: str, layout: Layout) -> ValueError:
    found = len(row.values)
    lacking = f", so it has no {row.names[fewest - 1]!r}" if found < fewest else ""
    return ValueError(
        f"{row.place} has {found} field{'s' * (found > 1)}, but the "
        f"{'header' if layout.header else 'first row'} has {len(row.names)}{lacking}. A text that "
        f"holds {separator!r} or a line break must be in quotes ({layout.quote_char}). For other "
        f"marks, pass {option('quote_char')} or {option('separator')}."
    )


def _swallowed_rows(cells: Sequence[str], width: int) -> bool:
    """Many TSV files never quote, so a text that starts with " can hide the rows below it."""
    for column, cell in enumerate(cells):
        if "\n" in cell:
            rows = ("\t" * column + cell + "\t" * (width - 1 - column)).split("\n")
            if all(row.count("\t") == width - 1 for row in rows):
                return True
    return False


def _sheet(workbook: Any, path: Path, layout: Layout) -> Any:
    """The sheet that is named; or the only one that is filled, or that has the wanted columns."""
    names = workbook.sheet_names
    if layout.sheet is not None:
        place = place_of("sheet", str(layout.sheet), names, str(path), "sheet")
        return workbook.get_sheet_by_name(names[place])
    filled = [sheet for sheet in map(workbook.get_sheet_by_name, names) if sheet.height]
    if len(filled) < 2:
        return filled[0] if filled else workbook.get_sheet_by_index(0)
    fitting = []
    for sheet in filled if layout.header else []:
        rows = sheet.to_python(nrows=LINES_BEFORE_HEADER + 1)
        if _columns_named(rows[_header_row(rows, layout)], layout) == len(layout.wanted):
            fitting.append(sheet)
    several = f"{path} has {len(filled)} sheets: {', '.join(repr(one.name) for one in filled)}"
    if len(fitting) != 1:
        raise ValueError(f"{several}. Choose one with {option('sheet')}.")
    warnings.warn(
        f"{several}. Only {fitting[0].name!r} has the columns, and is read.", stacklevel=2
    )
    return fitting[0]


def _header_row(rows: list[list[Any]], layout: Layout) -> int:
    opening = range(min(len(rows), LINES_BEFORE_HEADER + 1))
    return max(opening, key=lambda row: _columns_named(rows[row], layout))


def _whole_as_int(cell: object) -> object:
    """A workbook keeps every number as a float. Past its 15 digits, it shows zeros."""
    return int(Decimal(repr(cell))) if isinstance(cell, float) and cell.is_integer() else cell
