"""From the label cells of a row to its categories."""

import ast
import json
import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np
import pandas as pd
from scipy import sparse

from termsieve._options import option
from termsieve.text import Numbering

_COLLECTIONS = (list, tuple, set, frozenset, np.ndarray)
_YES = re.compile(r"1(\.0*)?(e\+?0+)?|true|yes")
_NO = re.compile(r"0(\.0*)?(e\+?0+)?|false|no|")

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_NUMBER = r"[-+]?\d++(?:\.\d*+)?(?:e[-+]?\d++)?"
_VALUE = rf"{_QUOTED}|{_NUMBER}|None|null|nan|NaN"
# NumPy 2 shows the items of a list as np.str_('grain'); Python 2 showed u'grain'.
_ITEM = re.compile(rf"(?:np\.\w+\(({_VALUE})\)|u?({_VALUE}))(?:\s*,\s*|\s+|\Z)")
# NumPy's arrays, Python's frozen sets and R's vectors, around a list or in its place.
_CALL = re.compile(
    r"(?:np\.|numpy\.)?(?:array|frozenset|set|list|tensor|c)\((.*?)(?:,\s*dtype=[^,]*)?\)", re.S
)
_BRACKETS = {"[": "]", "(": ")", "{": "}"}
# What is left of a list that cannot be read: it opens like one, or is words between commas.
_LIKE_A_LIST = re.compile(
    r"""[\[({]\s*(?:['"\[({]|np\.|b')|\[[^\],]*,[^\]]*\]\Z|\{[^},]*,[^}]*\}\Z"""
)


def labels_of(value: object, separator: str) -> tuple[str, ...]:
    """The distinct labels in a value. Only a blank or a null is none: "NA" is a label."""
    if isinstance(value, str):
        return _split(value, separator)
    return _of_list(value) if isinstance(value, _COLLECTIONS) else _distinct([name_of(value)])


def flagged_labels(cells: dict[str, object]) -> tuple[str, ...] | None:
    """The columns that hold a 1, where each is a category; None if all are blank."""
    flags = {column: name_of(cell).lower() for column, cell in cells.items()}
    for column, flag in flags.items():
        if not (_NO.fullmatch(flag) or _YES.fullmatch(flag)):
            raise ValueError(
                f"the column {column!r} holds {cells[column]!r:.40}. Where {option('label')} names "
                "several columns, each is a category and holds 1 or 0, true or false, yes or no"
            )
    if not any(flags.values()):
        return None
    return _distinct(name_of(column) for column, flag in flags.items() if _YES.fullmatch(flag))


def is_null(value: object) -> bool:
    """Whether a value is one of Python's, NumPy's or pandas's marks of a missing one."""
    if isinstance(value, float | np.floating):
        return math.isnan(value)
    return value is None or value is pd.NA or value is pd.NaT


def name_of(value: object) -> str:
    """One spelling for all the ways to encode a label or a group; "" for none."""
    if is_null(value):
        return ""
    if isinstance(value, (*_COLLECTIONS, dict, bytes)):
        raise ValueError(f"a label must be a text or a number, not {value!r:.40}")
    if isinstance(value, float | np.floating) and value.is_integer():
        value = int(value)
    valid = str(value).encode(errors="replace").decode()
    return " ".join(unicodedata.normalize("NFC", valid).split())


def membership_of(labels: Sequence[tuple[str, ...]], columns: Numbering) -> sparse.csr_array:
    """Documents × categories, 1 where the document is in the category."""
    indices = columns.numbers([name for names in labels for name in names])
    ends = np.cumsum([0, *map(len, labels)], dtype=np.int32)
    entries = (np.ones(len(indices), np.int8), indices, ends)
    return sparse.csr_array(entries, shape=(len(labels), len(columns)))


@lru_cache(maxsize=4096)
def _split(cell: str, separator: str) -> tuple[str, ...]:
    if not separator:
        return _distinct([name_of(cell)])
    items = written_list(cell)
    return _distinct(map(name_of, cell.split(separator))) if items is None else _of_list(items)


def _of_list(items: Iterable[object]) -> tuple[str, ...]:
    names = list(map(name_of, items))
    if len(names) > 2 and (set(names) <= {"0", "1"} or set(names) <= {"False", "True"}):
        raise ValueError(
            f"the list [{', '.join(names):.40}] holds a flag for each category, not labels. List "
            f"the categories instead, or give each a column and name them all with "
            f"{option('label')}"
        )
    return _distinct(names)


def _distinct(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(set(names) - {""}))


def written_list(cell: str) -> list[object] | None:
    """The items of ['a', 'b'], ['a' 'b'], ('a',), {'a'} or [0. 2.]; None for a plain label."""
    cell = cell.strip()
    call = _CALL.fullmatch(cell)
    inner = call[1].strip() if call else cell
    bracketed = len(inner) > 1 and _BRACKETS.get(inner[0]) == inner[-1]
    if call or bracketed:
        items = _items(inner[1:-1].strip() if bracketed else inner)
        # A tuple of one has a comma, so (1) is a plain label.
        is_plain = cell[0] == "(" and "," not in cell and items
        if items is not None and not is_plain:
            return items
    if _LIKE_A_LIST.match(inner):
        raise ValueError(
            f"the labels in {cell!r:.60} cannot be told apart. Write a list as ['a', 'b'] or a|b, "
            f"or pass {option('label_separator', '')} if each cell is one label"
        )
    return None


def _items(text: str) -> list[object] | None:
    items, position = [], 0
    while position < len(text):
        if not (item := _ITEM.match(text, position)):
            return None
        try:
            items.append(_value(item[1] or item[2]))
        except (ValueError, SyntaxError):
            return None
        position = item.end()
    return items


def _value(written: str) -> object:
    if written[0] == '"':
        return json.loads(written, strict=False)
    if written[0] == "'":
        return ast.literal_eval(written) if "\\" in written else written[1:-1]
    if written[0] in "nN":
        return None
    return written if written.lstrip("+-").isdecimal() else float(written)
