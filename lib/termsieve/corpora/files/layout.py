"""What the reader of a format is told, and the rows that it gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from termsieve._options import option
from termsieve.text import fold

Columns = str | int | Sequence[str | int]

_NAMES_SHOWN = 20


class Row(NamedTuple):
    """One document as its file gives it, unchecked."""

    place: str
    names: tuple[str, ...]
    values: Sequence[Any]


@dataclass(frozen=True, kw_only=True)
class Layout:
    """How a corpus is written down. `CorpusFile` describes each option."""

    text: Columns = "text"
    label: Columns = "label"
    groups: str | int | None = None
    format: str | None = None
    encoding: str = "utf-8"
    header: bool = True
    separator: str | None = None
    quotes: bool | None = None
    quote_char: str = '"'
    sheet: str | None = None
    label_separator: str = "|"
    skip_unlabelled: bool = False
    keep_unlabelled: bool = False

    def columns(self, role: str) -> list[str]:
        """The names given for "text", "label" or "groups"."""
        given = getattr(self, role)
        if given is None:
            return []
        several = hasattr(given, "__len__") and not isinstance(given, str)
        return list(map(str, given if several else [given]))

    @property
    def wanted(self) -> list[tuple[str, str]]:
        """The role and the name of every column that is read."""
        return [(role, name) for role in ("text", "label", "groups") for name in self.columns(role)]

    @property
    def own_names(self) -> tuple[str, str]:
        """For a format without columns: the names under which its text and labels are asked for."""
        return self.columns("text")[0], (self.columns("label") or ["label"])[0]

    def places(self, names: Sequence[str], where: str, advice: str = "") -> list[int]:
        """Where each of `wanted` stands among `names`."""
        return [find_column(role, name, names, where, advice) for role, name in self.wanted]


def places_of(wanted: str, names: Sequence[str]) -> list[int]:
    """Where a column's name stands: as written, or else whatever its case and spacing."""
    exact = [place for place, name in enumerate(names) if name == wanted]
    return exact or [place for place, name in enumerate(names) if _plain(name) == _plain(wanted)]


def find_column(
    role: str, wanted: str, names: Sequence[str], where: str, advice: str = "", what: str = "column"
) -> int:
    """The one place of a column's name."""
    places = places_of(wanted, names)
    if len(places) > 1:
        raise ValueError(f"{where} has {len(places)} columns named {wanted!r}. Rename all but one.")
    if not places:
        listed = ", ".join(f"{name!r:.40}" for name in names[:_NAMES_SHOWN])
        more = ", …" if len(names) > _NAMES_SHOWN else ""
        raise ValueError(
            f"{where} has no {what} {wanted!r}. It names: {listed or 'none'}{more}. "
            f"Choose one with {option(role)}.{advice}"
        )
    return places[0]


def _plain(name: str) -> str:
    return " ".join(fold(name).split())
