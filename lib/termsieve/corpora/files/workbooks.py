"""Excel and OpenDocument workbooks. A sheet is read whole."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from termsieve._options import option
from termsieve.corpora.files.grid import LINES_BEFORE_HEADER, columns_named, under_header
from termsieve.corpora.files.layout import Layout, Row, find_column
from termsieve.corpora.files.lines import open_bytes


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
