"""JSON Lines and Parquet, whose values have types: a document's labels can be a list."""

import json
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from termsieve.corpora.files.lines import Record, find_column, places_of, read_lines


def read_json_lines(
    path: Path, text: str, label: str, encoding: str, skip_unlabelled: bool
) -> Iterator[Record]:
    """One JSON object a line. An object without the label's key has no label."""
    label_seen, first_names = False, None
    for number, line in enumerate(read_lines(path, encoding), start=1):
        if not line.strip():
            continue
        place = f"{path}, line {number}"
        advice = "JSON Lines has one whole object {…} on each line, and no array around them."
        try:
            fields = json.loads(line, strict=False)
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", error)
            raise ValueError(
                f"{place} is not valid JSON ({cause}): {line.strip()!r:.40}. {advice}"
            ) from error
        if not isinstance(fields, dict):
            raise ValueError(f"{place} is not a JSON object. {advice}")
        names, values = list(fields), list(fields.values())
        document = values[find_column("text", text, names, place)]
        if (label_seen or skip_unlabelled) and not places_of(label, names):
            first_names = first_names or names
            yield Record(place, document, None)
        else:
            label_seen = True
            yield Record(place, document, values[find_column("label", label, names, place)])
    if first_names and not label_seen:
        find_column("label", label, first_names, str(path))  # says that the key is missing


def parquet_parts(folder: Path) -> list[Path]:
    """The files of a table that Spark or Dask wrote as a folder."""
    return sorted(folder.glob("[!._]*.parquet"))


def read_parquet(path: Path, text: str, label: str) -> Iterator[Record]:
    """A file, or a folder of parts."""
    for part in parquet_parts(path) if path.is_dir() else [path]:
        yield from _read_part(part, text, label)


def _read_part(path: Path, text: str, label: str) -> Iterator[Record]:
    """Two columns, a few pages at a time, however large the row groups are."""
    try:
        with path.open("rb") as opened:
            file = pq.ParquetFile(opened, buffer_size=2**20, pre_buffer=False)
            names = file.schema_arrow.names
            text = names[find_column("text", text, names, str(path))]
            label = names[find_column("label", label, names, str(path))]
            number = 0
            for batch in file.iter_batches(256, columns=[text, label], use_threads=False):
                for values in zip(batch[text].to_pylist(), batch[label].to_pylist(), strict=True):
                    number += 1
                    yield Record(f"{path}, row {number}", *values)
    except pa.ArrowException as error:
        raise ValueError(f"{path} cannot be read as Parquet: {error}") from error
