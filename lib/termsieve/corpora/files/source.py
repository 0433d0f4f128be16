"""A corpus on disk, read in batches and checked on the way."""

import os
import warnings
from collections import Counter
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import NamedTuple

from scipy import sparse

from termsieve.corpora.files import limits
from termsieve.corpora.files.delimited import read_delimited
from termsieve.corpora.files.folders import read_folders
from termsieve.corpora.files.labels import labels_of, warn_of_slips
from termsieve.corpora.files.lines import COMPRESSIONS, Record, too_long
from termsieve.corpora.files.structured import parquet_parts, read_json_lines, read_parquet
from termsieve.corpora.files.svmlight import parse_features, read_svmlight
from termsieve.text import words

SUFFIXES = {
    "csv": (".csv",),
    "tsv": (".tsv", ".tab"),
    "jsonl": (".jsonl", ".ndjson", ".json"),
    "parquet": (".parquet", ".pq"),
    "svmlight": (".svm", ".svmlight", ".libsvm", ".binary"),
    "folders": (),
}


class Batch(NamedTuple):
    """Some documents: their texts, or from svmlight their features; and the labels of each."""

    documents: list[str] | sparse.csr_array
    labels: list[tuple[str, ...]]


@dataclass(frozen=True)
class CorpusFile:
    """Where a labelled corpus lies, and how to read it.

    Parameters
    ----------
    path : a file, which may end in .gz, .bz2 or .zst; a folder of category folders; or a folder
        of Parquet files.
    text, label : the names of the two columns, in the formats that have columns.
    format : "csv", "tsv", "jsonl", "parquet", "svmlight" or "folders"; by default, as `path` ends.
    encoding : of the file's text.
    label_separator : what stands between the labels in one cell; "" if a cell is one label.
    quotes : whether " encloses a field of CSV or TSV. None: yes, but stop where that is in doubt.
    skip_unlabelled : leave out the rows without a label, rather than stop at the first.
    """

    path: str | os.PathLike[str]
    _: KW_ONLY
    text: str = "text"
    label: str = "label"
    format: str | None = None
    encoding: str = "utf-8"
    label_separator: str = "|"
    quotes: bool | None = None
    skip_unlabelled: bool = False

    @property
    def kind(self) -> str:
        """The format, as named or as the path implies."""
        path = Path(self.path)
        if not path.exists():
            raise FileNotFoundError(f"There is no file or folder {path}.")
        if self.format is not None:
            if self.format not in SUFFIXES:
                raise ValueError(f"Unknown format {self.format!r}. Choose: {', '.join(SUFFIXES)}.")
            if self.format != "parquet" and path.is_dir() != (self.format == "folders"):
                what = "a folder" if path.is_dir() else "a file"
                raise ValueError(f"{path} is {what}, so its format cannot be {self.format}.")
            return self.format
        if path.is_dir():
            # Beside category folders, a Parquet file is clutter, as a README is.
            only_parts = parquet_parts(path) and not any(path.glob("[!._]*/"))
            return "parquet" if only_parts else "folders"
        plain = path.with_suffix("") if path.suffix.lower() in COMPRESSIONS else path
        for kind, suffixes in SUFFIXES.items():
            if plain.suffix.lower() in suffixes:
                return kind
        raise ValueError(
            f"The name {path.name!r} does not tell its format. Pass --format with one of: "
            f"{', '.join(SUFFIXES)}. Save a workbook as CSV, and unpack an archive, first."
        )

    def batches(self) -> Iterator[Batch]:
        """Read the corpus once, holding one batch at a time."""
        numeric = self.kind == "svmlight"
        pending: list[tuple[str, str, tuple[str, ...]]] = []

        def take() -> Batch:
            places, texts, labels = map(list, zip(*pending, strict=True))
            pending.clear()
            return Batch(parse_features(texts, places) if numeric else texts, labels)

        characters = 0
        for place, text, labels in self._checked():
            pending.append((place, text, labels))
            characters += len(text)
            if characters >= words.BATCH_CHARACTERS or len(pending) >= words.BATCH_DOCUMENTS:
                characters = 0
                yield take()
        if pending:
            yield take()

    def _records(self) -> Iterator[Record]:
        path, kind = Path(self.path), self.kind
        if kind == "folders":
            return read_folders(path, self.encoding)
        if kind == "svmlight":
            return read_svmlight(path, self.encoding)
        if self.text == self.label:
            raise ValueError(f"The text and the label are both the column {self.text!r}.")
        if kind == "jsonl":
            return read_json_lines(path, self.text, self.label, self.encoding, self.skip_unlabelled)
        if kind == "parquet":
            return read_parquet(path, self.text, self.label)
        return read_delimited(path, self.text, self.label, self.encoding, self.quotes)

    def _checked(self) -> Iterator[tuple[str, str, tuple[str, ...]]]:
        sizes: Counter[str] = Counter()
        documents, blank, first_blank = 0, 0, ""
        for place, value, label in self._records():
            text, labels = checked(Record(place, value, label), self.label_separator)
            if not labels:
                if self.skip_unlabelled:
                    continue
                raise ValueError(
                    f"{place} has no label. Give it one, or pass --skip-unlabelled to leave out "
                    "such rows."
                )
            for name in labels:
                sizes[name] += 1
            if len(sizes) > limits.CATEGORIES:
                raise ValueError(
                    f"{place}: the label {labels[-1]!r:.40} takes the corpus past the limit of "
                    f"{limits.CATEGORIES:,} categories. Are the labels really categories?"
                )
            if not text or text.isspace():
                blank, first_blank = blank + 1, first_blank or place
            documents += 1
            yield place, text, labels
        if not sizes:
            what = "labelled documents" if self.skip_unlabelled else "documents"
            raise ValueError(f"{self.path} is empty: it holds no {what}.")
        if blank == documents:
            raise ValueError(f"Every text in {self.path} is empty. Is --text the right column?")
        if len(sizes) == 1:
            raise ValueError(
                f"Every document of {self.path} has the label {next(iter(sizes))!r:.40}. "
                "Selecting terms takes at least two categories."
            )
        if blank:
            warnings.warn(
                f"Documents with no text count as documents with no terms: {blank:,} here, "
                f"the first at {first_blank}.",
                stacklevel=3,
            )
        warn_of_slips(sizes)


def checked(record: Record, label_separator: str) -> tuple[str, tuple[str, ...]]:
    """A record's text and labels. A null text is an empty one."""
    place, text, label = record
    if not isinstance(text, str | int | float | None):
        raise ValueError(f"{place}: the text is {type(text).__name__}, not a string: {text!r:.40}.")
    text = text if isinstance(text, str) else "" if text is None or text != text else str(text)
    if len(text) > limits.DOCUMENT_CHARACTERS:
        raise too_long(place)
    try:
        return text, labels_of(label, label_separator)
    except ValueError as error:
        raise ValueError(f"{place}: {error}.") from error
