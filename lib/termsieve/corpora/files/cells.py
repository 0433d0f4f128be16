"""The value in one cell: its nulls and numbers, and the lists and mappings that it may hold.

A CSV file has only text, so programs write a list or a mapping into a cell as they would print it.
"""

import ast
import json
import math
import re
import unicodedata
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, Self

import numpy as np
import pandas as pd

COLLECTIONS = (list, tuple, set, frozenset, np.ndarray)

_JSON_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?")
_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_NUMBER = r"[-+]?\d++(?:\.\d*+)?(?:e[-+]?\d++)?"
_VALUE = rf"{_QUOTED}|{_NUMBER}|None|null|nan|NaN|[Tt]rue|[Ff]alse"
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


class WrittenNumber(float):
    """A number that prints as its file wrote it: 1.10 stays 1.10, and no digit is lost."""

    __slots__ = ("text",)
    text: str

    def __new__(cls, text: str) -> Self:
        number = super().__new__(cls, text)
        number.text = text
        return number

    def __repr__(self) -> str:
        return self.text


def number_in(text: str) -> int | float:
    """The number that a text spells, with all its digits."""
    if text.lstrip("+-").isdecimal():
        return int(text)
    return WrittenNumber(text) if _JSON_NUMBER.fullmatch(text) else float(text)


def is_null(value: object) -> bool:
    """Whether a value is one of Python's, NumPy's or pandas's marks of a missing one."""
    if isinstance(value, float | np.floating):
        return math.isnan(value)
    return value is None or value is pd.NA or value is pd.NaT


def plain_value(value: object) -> str | int:
    """One value for all the ways to encode a label or a group; "" for none.

    Whole numbers and booleans keep their type. All else is a text, with its spaces tidied.
    """
    if is_null(value):
        return ""
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, int | np.integer):
        return int(value)
    if isinstance(value, float | np.floating):
        return int(value) if value.is_integer() else str(value)
    if isinstance(value, (*COLLECTIONS, Mapping, bytes)):
        raise ValueError(f"expected a text or a number, not {value!r:.40}")
    valid = str(value).encode(errors="replace").decode()
    return " ".join(unicodedata.normalize("NFC", valid).split())


def name_of(value: object) -> str:
    """`plain_value` as a text."""
    return str(plain_value(value))


def reach(value: Any, path: Sequence[str]) -> Any:
    """The value at the end of a path of keys. A mapping that lacks a key raises `KeyError`.

    At a list, a number takes that item, * makes each position a key, and any other step is taken
    in every item.
    """
    if not path or is_null(value):
        return value
    step, rest = path[0], path[1:]
    if isinstance(value, str):
        if not value.strip():
            return None
        if (written := written_in(value)) is not None:
            value = written
        elif step == "*":
            value = re.split(r"[\s,;|]+", value.strip())
    if isinstance(value, Mapping):
        if step not in value:
            raise KeyError(list(value))
        return reach(value[step], rest)
    if not isinstance(value, COLLECTIONS):
        raise ValueError(f"{value!r:.40} is no list or mapping, so it has no {step!r}")
    items = list(value)
    if step == "*":
        return {position: reach(item, rest) for position, item in enumerate(items)}
    if step.isdecimal():
        return reach(items[int(step)], rest) if int(step) < len(items) else None
    found, lacking = [], None
    for item in items:
        try:
            inner = reach(item, path)
        except KeyError as error:
            lacking = error
        else:
            found += list(inner) if isinstance(inner, COLLECTIONS) else [inner]
    if lacking and not found:
        raise lacking
    return found


def written_in(cell: str) -> list[Any] | dict[Any, Any] | None:
    """What ['a', 'b'], ['a' 'b'], ('a',), [0. 2.] or {"a": 1} stands for; None for a plain text."""
    cell = cell.strip()
    call = _CALL.fullmatch(cell)
    inner = call[1].strip() if call else cell
    bracketed = len(inner) > 1 and _BRACKETS.get(inner[0]) == inner[-1]
    if not (call or bracketed):
        return None
    items = _items(inner[1:-1].strip() if bracketed else inner)
    if items is not None:
        # A tuple of one has a comma, so (1) is a plain text.
        return None if cell[0] == "(" and "," not in cell and items else items
    for parse in (json.loads, ast.literal_eval):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            if isinstance(nested := parse(inner), list | dict):
                return nested
    return None


def looks_like_a_list(cell: str) -> bool:
    """Whether a text that `written_in` cannot read was still meant as a list."""
    call = _CALL.fullmatch(cell.strip())
    return bool(_LIKE_A_LIST.match((call[1] if call else cell).strip()))


def _items(text: str) -> list[object] | None:
    items: list[object] = []
    position = 0
    while position < len(text):
        if not (item := _ITEM.match(text, position)):
            return None
        try:
            items.append(_item(item[1] or item[2]))
        except (ValueError, SyntaxError):
            return None
        position = item.end()
    return items


def _item(written: str) -> str | None:
    """A cell of text has no types, so its numbers and booleans stay texts."""
    if written[0] == '"':
        return json.loads(written, strict=False)
    if written[0] == "'":
        return ast.literal_eval(written) if "\\" in written else written[1:-1]
    if written[0] in "nN":
        return None
    if written[0].isalpha():
        return written.capitalize()
    return written if written.lstrip("+-").isdecimal() else name_of(float(written))
