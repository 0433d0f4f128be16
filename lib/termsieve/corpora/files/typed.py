"""The formats whose values have types: JSON, Parquet, and a DataFrame in place of a file."""

import json
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from termsieve.corpora.files import limits
from termsieve.corpora.files.lines import open_bytes, read_pieces, whole_lines
from termsieve.corpora.files.rows import Layout, Row, find_column, places_of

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


PARQUET_SUFFIXES = (".parquet", ".pq", ".parq")

# Few enough to fit in memory when each is as long as a document may be. A file's statistics
# cannot tell, since it may store a repeated text once.
_ROWS_AT_A_TIME = 4
_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"


def is_table_folder(folder: Path) -> bool:
    """Whether a folder is one table. Beside category folders, a Parquet file is clutter."""
    only_partitions = all("=" in inner.name for inner in folder.glob("[!._]*/") if inner.is_dir())
    return only_partitions and any(_parts(folder))


def read_parquet(path: Path, layout: Layout) -> Iterator[Row]:
    """The wanted columns; or all of them, if no label is wanted."""
    for part in _parts(path) if path.is_dir() else [path]:
        pairs = (name.split("=", 1) for name in part.relative_to(path).parts[:-1])
        keys = {unquote(k): None if v == _NULL_PARTITION else unquote(v) for k, v in pairs}
        try:
            with open_bytes(part, decompress=False) as opened:
                file = pq.ParquetFile(opened, buffer_size=2**20, pre_buffer=False)
                yield from _rows(file, keys, str(part), layout)
        except pa.ArrowException as error:
            raise ValueError(f"{part} cannot be read as Parquet: {error}") from error


def _parts(folder: Path) -> Iterator[Path]:
    for entry in sorted(folder.glob("[!._]*")):
        if entry.is_dir() and "=" in entry.name:
            yield from _parts(entry)
        elif entry.is_file() and entry.suffix.lower() in PARQUET_SUFFIXES:
            yield entry


def _rows(file: Any, keys: dict[str, str | None], where: str, layout: Layout) -> Iterator[Row]:
    stored = file.schema_arrow.names
    keys = {name: value for name, value in keys.items() if name not in stored}
    places = layout.places([*stored, *keys], where)
    if layout.columns("label"):
        stored = [name for place, name in enumerate(stored) if place in places]
    # In a column of flags, a class's name would hide whether it is the 0 or the 1.
    classes = _class_names(file.schema_arrow) if len(layout.columns("label")) < 2 else {}
    names, number = (*stored, *keys), 0
    for batch in file.iter_batches(_ROWS_AT_A_TIME, columns=stored, use_threads=False):
        columns = [_named(batch[name].to_pylist(), classes.get(name), where) for name in stored]
        for values in zip(*columns, strict=True):
            number += 1
            yield Row(f"{where}, row {number}", names, (*values, *keys.values()))


def _class_names(schema: pa.Schema) -> dict[str, list[str]]:
    """Hugging Face stores a class as its number, and the names in the file's metadata."""
    described = json.loads((schema.metadata or {}).get(b"huggingface", "{}"))
    names: dict[str, Any] = {}
    for column, feature in (described.get("info", {}).get("features") or {}).items():
        # A list of classes is described in two ways, by the release that wrote it.
        feature = feature[0] if isinstance(feature, list) else feature.get("feature", feature)
        if isinstance(feature, dict) and feature.get("_type") == "ClassLabel":
            names[column] = feature.get("names")
    return names


def _named(value: Any, classes: list[str] | None, where: str) -> Any:
    """Class numbers as names. There, -1 stands for no label."""
    if classes is None or not isinstance(value, list | int):
        return value
    if isinstance(value, list):
        return [_named(item, classes, where) for item in value]
    if not -1 <= value < len(classes):
        raise ValueError(f"{where} names {len(classes)} classes, but holds the class {value}.")
    return None if value == -1 else classes[value]


def read_frame(frame: pd.DataFrame, layout: Layout, where: str) -> Iterator[Row]:
    """The wanted columns; or all of them, if no label is wanted. Rows count from 0."""
    places = layout.places(list(map(str, frame.columns)), where)
    if layout.columns("label"):
        frame = frame.iloc[:, sorted(set(places))]
    names = tuple(map(str, frame.columns))
    for number, values in enumerate(frame.itertuples(index=False, name=None)):
        yield Row(f"{where}, row {number}", names, values)
