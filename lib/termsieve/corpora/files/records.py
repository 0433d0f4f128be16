"""From the rows of a file to documents with their labels, in the same way for every format."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from termsieve._options import option
from termsieve.corpora.files import limits
from termsieve.corpora.files.features import Counts
from termsieve.corpora.files.labels import flagged_labels, is_null, labels_of, name_of
from termsieve.corpora.files.layout import Layout, Row
from termsieve.corpora.files.lines import too_long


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
