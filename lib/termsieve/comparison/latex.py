"""Tables for print."""

import pandas as pd

_ESCAPES = str.maketrans(
    {sign: "\\" + sign for sign in "&%$#_{}"}
    | {"\\": r"\textbackslash ", "~": r"\textasciitilde ", "^": r"\textasciicircum "}
    | {"<": r"\textless ", ">": r"\textgreater ", "|": r"\textbar "}
    | {"[": "{[}"}  # after the end of a row it would open an argument
)


def flat(frame: pd.DataFrame) -> pd.DataFrame:
    """One header row and no index, as a CSV file has."""
    table = frame.set_axis([_joined(column) for column in frame.columns], axis="columns")
    unnamed = frame.index.names == [None] and pd.api.types.is_integer_dtype(frame.index)
    return table.reset_index(drop=unnamed)


def to_latex(frame: pd.DataFrame, bold: pd.DataFrame | None = None) -> str:
    """A booktabs `tabular`, with all text escaped and the cells where `bold` is true in bold."""
    table = flat(frame)
    styler = table.style.hide().format(_escaped, na_rep="").format_index(_escaped, axis=1)
    for column in table.select_dtypes("float"):
        styler.format(precision=_decimals(table[column]), na_rep="", subset=[column])
    if bold is not None:
        marks = flat(bold).iloc[:, -bold.shape[1] :].map(lambda mark: "bfseries:;" if mark else "")
        styler.apply(lambda _: marks, axis=None, subset=list(marks.columns))
    return styler.to_latex(hrules=True)


def _escaped(value: object) -> str:
    return str(value).translate(_ESCAPES)


def _joined(column: object) -> str:
    parts = column if isinstance(column, tuple) else (column,)
    return " ".join(str(part) for part in parts).strip()


def _decimals(values: pd.Series) -> int:
    """The fewest decimals, up to six, that show a column of rounded numbers whole."""
    return next((n for n in range(6) if not ((values.round(n) - values).abs() > 1e-9).any()), 6)
