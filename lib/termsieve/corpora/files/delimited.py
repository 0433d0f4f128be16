"""CSV and TSV, as programs and spreadsheets save them."""

import csv
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from termsieve.corpora.files import limits
from termsieve.corpora.files.lines import Record, find_column, places_of, read_lines

SEPARATORS = ",\t;|"
LINES_BEFORE_HEADER = 20


def read_delimited(
    path: Path, text: str, label: str, encoding: str, quotes: bool | None
) -> Iterator[Record]:
    """The rows below the header, which is the first line that names both columns."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.DOCUMENT_CHARACTERS))
    lines = read_lines(path, encoding)
    opening = list(islice(lines, LINES_BEFORE_HEADER + 1))
    if not any(line.strip() for line in opening):
        return
    start, separator, header = _find_header(opening, text, label)
    where = f"{path}, line {start + 1}"
    if any("\0" in name for name in header):
        raise ValueError(f"{where} holds NUL bytes. If it is UTF-16, pass --encoding utf-16.")
    text_place = find_column("text", text, header, f"{where} (the header)")
    label_place = find_column("label", label, header, f"{where} (the header)")

    rows = _rows(chain(opening[start + 1 :], lines), separator, quotes, strict=True)
    next_line = start + 2
    try:
        for row in rows:
            place, next_line = f"{path}, line {next_line}", start + 2 + rows.line_num
            if row == header or not any(map(str.strip, row)) or row[0].strip() == "```":
                continue
            if not max(text_place, label_place) < len(row) <= len(header):
                lacking = f", so it has no {label!r}" if len(row) <= label_place else ""
                raise ValueError(
                    f"{place} has {len(row)} field{'s' * (len(row) > 1)}, but the header has "
                    f"{len(header)}{lacking}. A text that holds {separator!r} or a line break must "
                    "be in double quotes."
                )
            if separator == "\t" and quotes is None and _swallowed_rows(row, len(header)):
                raise ValueError(
                    f"{place}: a quotation mark opens a field that runs over what look like other "
                    "rows. Pass --no-quotes if such marks are plain text, or --quotes if not."
                )
            yield Record(place, row[text_place], row[label_place])
    except csv.Error as error:
        raise ValueError(
            f"{path}, line {next_line}: a quoted field does not close properly, or is past the "
            f"limit of {limits.DOCUMENT_CHARACTERS:,} characters ({error!s:.80}). Double each "
            "quotation mark inside a field, or pass --no-quotes if they are all plain text."
        ) from error


def _rows(lines: Iterable[str], separator: str, quotes: bool | None, strict: bool) -> Any:
    return csv.reader(
        lines,
        delimiter=separator,
        quoting=csv.QUOTE_NONE if quotes is False else csv.QUOTE_MINIMAL,
        skipinitialspace=True,
        strict=strict,
    )


def _find_header(opening: list[str], text: str, label: str) -> tuple[int, str, list[str]]:
    """The line and separator that name the most wanted columns; failing that, the first line."""

    def merit(candidate: tuple[int, str, list[str]]) -> tuple[int, int, int]:
        start, _, names = candidate
        # The length keeps whole documents from being folded and compared as names.
        short = [name for name in names if len(name) < 1000]
        return sum(bool(places_of(wanted, short)) for wanted in (text, label)), -start, len(names)

    candidates = (
        (start, separator, next(_rows([line], separator, True, strict=False)))
        for start, line in enumerate(opening)
        if line.strip()
        for separator in SEPARATORS
    )
    return max(candidates, key=merit)


def _swallowed_rows(row: list[str], width: int) -> bool:
    """Many TSV files never quote, so a text that starts with " can hide the rows below it."""
    return any("\n" in cell and cell.count("\t") == cell.count("\n") * (width - 1) for cell in row)
