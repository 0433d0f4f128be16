"""The rows that every reader gives, and the way from a row to a document with its labels."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from termsieve._options import option
from termsieve.corpora.files import limits
from termsieve.corpora.files.labels import flagged_labels, is_null, labels_of, name_of
from termsieve.corpora.files.lines import too_long
from termsieve.text import fold

Columns = str | int | Sequence[str | int]

_NAMES_SHOWN = 20


class Row(NamedTuple):
    """One document as its file gives it, unchecked."""

    place: str
    names: tuple[str, ...]
    values: Sequence[Any]


class Counts(NamedTuple):
    """One document's features, and the name of every feature of its file."""

    values: dict[int, float]
    terms: Sequence[str]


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


class Record(NamedTuple):
    """One document, checked."""

    row: Row
    content: str | Counts
    labels: tuple[str, ...]
    group: str | None


def check_columns(layout: Layout) -> None:
    """Refuse options that contradict each other, before anything is read."""
    if layout.skip_unlabelled and layout.keep_unlabelled:
        raise ValueError(
            f"Pass {option('skip_unlabelled', True)} or {option('keep_unlabelled', True)}, "
            "not both."
        )
    if not layout.columns("text"):
        raise ValueError(f"{option('text')} must name at least one column.")
    if len(layout.columns("groups")) > 1:
        raise ValueError(f"{option('groups')} takes one column.")
    if both := set(layout.columns("text")) & set(layout.columns("label")):
        raise ValueError(f"The text and the label are both the column {min(both)!r}.")


def records_of(rows: Iterable[Row], layout: Layout, advice: str = "") -> Iterator[Record]:
    """Each row's text, labels and group. `advice` is for a row without a label."""
    n_texts, n_labels = len(layout.columns("text")), len(layout.columns("label"))
    where = ""

    @lru_cache(maxsize=256)  # in JSON, each row has its own names
    def places_in(names: tuple[str, ...]) -> tuple[list[int], list[int], list[int]]:
        places = layout.places(names, where)
        read = places[: n_texts + n_labels]
        if len(set(read)) < len(read):
            twice = names[max(read, key=read.count)]
            raise ValueError(f"The column {twice!r} is named twice, as text or as label.")
        return read[:n_texts], read[n_texts:], places[len(read) :]

    for row in rows:
        where, names, values = row
        texts, label_places, groups = places_in(names)
        content = _content([values[place] for place in texts], where)
        try:
            if n_labels > 1:
                labels = flagged_labels({names[place]: values[place] for place in label_places})
            elif n_labels:
                labels = labels_of(values[label_places[0]], layout.label_separator) or None
            else:
                labels = ()
            group = name_of(values[groups[0]]) if groups else None
        except ValueError as error:
            raise ValueError(f"{where}: {error}.") from error
        if labels is None and layout.skip_unlabelled:
            continue
        if labels is None and not layout.keep_unlabelled:
            raise ValueError(
                f"{where} has no label. Give it one; or pass {option('skip_unlabelled', True)} to "
                f"leave out such rows, or {option('keep_unlabelled', True)} if they are documents "
                f"in no category.{advice}"
            )
        yield Record(row, content, labels or (), group)


def _content(cells: Sequence[Any], place: str) -> str | Counts:
    """The texts of a row, joined. A null text is an empty one."""
    if isinstance(cells[0], Counts):
        return cells[0]
    texts = [cell if isinstance(cell, str) else _as_text(cell, place) for cell in cells]
    text = texts[0] if len(texts) == 1 else "\n".join(texts)
    if len(text) > limits.DOCUMENT_CHARACTERS:
        raise too_long(place)
    return text


def _as_text(cell: object, place: str) -> str:
    if is_null(cell):
        return ""
    if not isinstance(cell, int | float | np.number):
        advice = " From pandas, write JSON with orient='records'." if isinstance(cell, dict) else ""
        raise ValueError(
            f"{place}: the text is {type(cell).__name__}, not a string: {cell!r:.40}.{advice}"
        )
    return str(cell)
