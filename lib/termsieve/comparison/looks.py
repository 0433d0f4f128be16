"""A method keeps its colour, marker and dashes in every figure."""

from collections.abc import Iterable
from itertools import chain
from typing import Any
from zlib import crc32

_SOLID, _DASHED, _DOTTED, _MIXED, _LONG = "", (4, 1.5), (1, 1.2), (4, 1.2, 1, 1.2), (8, 2)

# Colours that stay apart for colour-blind readers; markers and dashes carry a grey print.
_LOOKS: dict[str, tuple[str, str, Any]] = {
    "CHI": ("#0072B2", "s", _DASHED),
    "IG": ("#56B4E9", "v", _DOTTED),
    "CMFS": ("#009E73", "^", _MIXED),
    "OCFS": ("#CC79A7", "D", _LONG),
    "FCFS": ("#E69F00", "P", _DASHED),
    "ExFCFS": ("#D55E00", "o", _SOLID),
    "DF": ("#999999", "X", _DOTTED),
    "DIA": ("#8C6D31", "<", _MIXED),
    "BNS": ("#44AA99", ">", _LONG),
    "Gini": ("#999933", "p", _DASHED),
    "DFS": ("#882255", "h", _DOTTED),
    "Odds ratio": ("#AA4499", "d", _MIXED),
    "GSS": ("#117733", "H", _LONG),
    "NGL": ("#6699CC", "8", _DASHED),
    "Round robin": ("#661100", "<", _DOTTED),
    "Greedy": ("#000000", "*", _SOLID),
    "Genetic": ("#332288", "X", _MIXED),
    "Genetic (paper)": ("#777777", "d", _DOTTED),
    "sklearn chi2": ("#88CCEE", "s", _DOTTED),
    "sklearn MI": ("#DDCC77", "v", _LONG),
    "sklearn L1": ("#CC6677", "^", _DASHED),
    "sklearn RFE": ("#228833", "D", _MIXED),
}
_BY_NAME = {name.lower(): look for name, look in _LOOKS.items()}
_BY_NAME |= {name: _BY_NAME[f"sklearn {name}"] for name in ("l1", "rfe")}
_SPARE = list(_LOOKS.values())


def looks(methods: Iterable[str]) -> dict[str, dict[str, Any]]:
    """For each method of one figure, the arguments of `plot` that set it apart from the others."""
    methods = list(dict.fromkeys(methods))
    chosen: dict[str, tuple[str, str, Any]] = {}
    for method in methods:
        if (known := _known(method)) and known not in chosen.values():
            chosen[method] = known
    for method in (method for method in methods if method not in chosen):
        taken = {look[0] for look in chosen.values()}
        free = (look for look in chain([_look(method)], _SPARE) if look[0] not in taken)
        chosen[method] = next(free, _look(method))
    keys = ("color", "marker", "dashes")
    return {method: dict(zip(keys, chosen[method], strict=True)) for method in methods}


def _known(method: str) -> tuple[str, str, Any] | None:
    """The registered look of a name in any case, or of a label such as "ig (round-robin)"."""
    name = str(method).lower()
    return _BY_NAME.get(name) or _BY_NAME.get(name.partition(" (")[0])


def _look(method: str) -> tuple[str, str, Any]:
    return _known(method) or _SPARE[crc32(str(method).encode()) % len(_SPARE)]
