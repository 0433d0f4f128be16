"""JSON Lines, and a JSON array of objects. Values have types: labels can be a list."""

import json
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from termsieve.corpora.files import limits
from termsieve.corpora.files.layout import Layout, Row, find_column, places_of
from termsieve.corpora.files.lines import read_pieces, whole_lines

_SHAPES = "Write one whole object {…} on each line, or one array […] of objects."


def read_json(path: Path, layout: Layout) -> Iterator[Row]:
    """A key that an object lacks is a null, as Spark writes it. But some object must have it."""
    unseen, first_names = layout.wanted, None
    may_lack_label = layout.skip_unlabelled or layout.keep_unlabelled
    for place, fields in _objects(path, layout.encoding):
        if not isinstance(fields, dict):
            raise ValueError(f"{place} is not a JSON object. {_SHAPES}")
        names = list(fields)
        first_names = first_names or names
        lacking = [pair for pair in layout.wanted if not places_of(pair[1], names)]
        unseen = [pair for pair in unseen if pair in lacking]
        if len(layout.columns("label")) == 1 and not may_lack_label:
            for role, name in unseen:
                if role == "label":
                    find_column(role, name, names, place)  # raises, and lists the keys
        fields.update((name, None) for _, name in lacking)
        yield Row(place, tuple(fields), list(fields.values()))
    if first_names is not None:
        for role, name in unseen:
            find_column(role, name, first_names, str(path))


def _objects(path: Path, encoding: str) -> Iterator[tuple[str, Any]]:
    pieces, opening, first = read_pieces(path, encoding), [], ""
    for piece in pieces:
        opening.append(piece)
        if first := piece.removeprefix("\ufeff").strip():
            break
    if first.startswith("["):
        items = _parsed(_joined(chain(opening, pieces), path), str(path))
        yield from ((f"{path}, item {number}", item) for number, item in enumerate(items, start=1))
        return
    for number, line in enumerate(whole_lines(chain(opening, pieces), path), start=1):
        if line.strip():
            place = f"{path}, line {number}"
            yield place, _parsed(line.strip(), place)


def _joined(pieces: Iterator[str], path: Path) -> str:
    text, characters = [], 0
    for piece in pieces:
        text.append(piece)
        characters += len(piece)
        if characters > limits.JSON_ARRAY_CHARACTERS:
            raise ValueError(
                f"{path} is past the limit of {limits.JSON_ARRAY_CHARACTERS:,} characters for a "
                "JSON array, which is read whole. JSON Lines, one object a line, has no such limit."
            )
    return "".join(text).removeprefix("\ufeff")


def _parsed(text: str, place: str) -> Any:
    try:
        return json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        near = text[max(getattr(error, "pos", 0) - 20, 0) :][:40]
        line = f" at line {error.lineno}" if getattr(error, "lineno", 1) > 1 else ""  # type: ignore[union-attr]
        raise ValueError(
            f"{place} is not valid JSON{line} ({getattr(error, 'msg', error)}), near {near!r}. "
            f"{_SHAPES}"
        ) from error
