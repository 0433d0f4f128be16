"""From the label cell of a row to its categories."""

import math
import re
import unicodedata
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np
from scipy import sparse

from termsieve.text.tally import Numbering
from termsieve.text.words import fold

_ITEM = r"""'([^']*)'|"([^"]*)"|(-?\d++(?:\.\d+)?)"""
# A list as pandas or NumPy writes it into a CSV cell: ['grain', 'wheat'] or ['grain' 'wheat'].
_WRITTEN_LIST = re.compile(rf"\[\s*(?:(?:{_ITEM})[,\s]*)*\]")


def labels_of(value: object, separator: str) -> tuple[str, ...]:
    """The distinct labels in a value. Only a blank or a null is none: "NA" is a label."""
    if isinstance(value, str):
        return _split(value, separator)
    items = value if isinstance(value, list | tuple | np.ndarray) else [value]
    return _distinct(map(_name, items))


@lru_cache(maxsize=4096)
def _split(cell: str, separator: str) -> tuple[str, ...]:
    if separator and _WRITTEN_LIST.fullmatch(cell.strip()):
        return _distinct(_name("".join(groups)) for groups in re.findall(_ITEM, cell))
    return _distinct(map(_name, cell.split(separator) if separator else [cell]))


def _distinct(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(set(names) - {""}))


def _name(value: object) -> str:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, dict | list | tuple | bytes):
        raise ValueError(f"a label must be a text or a number, not {value!r:.40}")
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    valid = str(value).encode(errors="replace").decode()
    return " ".join(unicodedata.normalize("NFC", valid).split())


def membership_of(labels: Sequence[tuple[str, ...]], columns: Numbering) -> sparse.csr_array:
    """Documents × categories, 1 where the document is in the category."""
    indices = columns.numbers([name for names in labels for name in names])
    ends = np.cumsum([0, *map(len, labels)], dtype=np.int32)
    entries = (np.ones(len(indices), np.int8), indices, ends)
    return sparse.csr_array(entries, shape=(len(labels), len(columns)))


def warn_of_slips(sizes: Counter[str]) -> None:
    """Point out labels that may be slips. Only their author can tell, so none is changed."""
    spellings = defaultdict(list)
    for name in sorted(sizes):
        spellings[_gist(name)].append(name)
    if alike := [" and ".join(map(repr, names)) for names in spellings.values() if len(names) > 1]:
        _warn(f"These labels look alike, but count as different categories: {_some(alike)}.")
    for mark in ",; ":
        parts = {name: [part.strip() for part in name.split(mark)] for name in sorted(sizes)}
        joined = [
            repr(name) for name in parts if mark in name and all(p in sizes for p in parts[name])
        ]
        if joined:
            _warn(
                f"Each of these counts as one category: {_some(joined)}. If they are several, "
                f"pass --label-separator {mark!r}."
            )
            return
    if single := [repr(name) for name in sorted(sizes) if sizes[name] == 1]:
        _warn(f"These categories have one document each, too few to score well: {_some(single)}.")


def _gist(name: str) -> str | float:
    folded = fold(name).rstrip(".")
    return float(folded) if re.fullmatch(r"[-+]?\d+(\.\d*)?(e[-+]?\d+)?", folded) else folded


def _some(items: list[str]) -> str:
    more = f"; and {len(items) - 5} more" if len(items) > 5 else ""
    return "; ".join(item[:90] for item in items[:5]) + more


def _warn(message: str) -> None:
    warnings.warn(message, stacklevel=4)
