"""A corpus on disk, read in batches and checked on the way."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse

from termsieve._options import option
from termsieve.corpora.files.census import with_census
from termsieve.corpora.files.features import Counts, counts_matrix
from termsieve.corpora.files.formats import FORMATS, FRAME, format_of, refuse_idle_options
from termsieve.corpora.files.frames import read_frame
from termsieve.corpora.files.layout import Layout
from termsieve.corpora.files.records import Record, check_columns, records_of
from termsieve.corpora.files.svmlight import FeatureLine, parse_features
from termsieve.text import words

Table: TypeAlias = str | os.PathLike[str] | pd.DataFrame


class Batch(NamedTuple):
    """Some documents, as texts or as counts, with the labels and the group of each."""

    documents: list[str] | sparse.csr_array
    labels: list[tuple[str, ...]]
    groups: list[str | None]
    terms: Sequence[str] | None  # the names of the counts' columns, where the file gives them


class Rows(NamedTuple):
    """Some rows of a file: their texts, and all their cells as they were read."""

    texts: list[str]
    table: pd.DataFrame


@dataclass(frozen=True)
class CorpusFile(Layout):
    """Where a labelled corpus lies, and how to read it.

    Parameters
    ----------
    path : str, path-like or pandas.DataFrame
        A file, which may be compressed or be the one table in a zip archive; a folder of category
        folders; a folder of Parquet files; or a table in memory.
    text : str, int or list of them, default="text"
        The column of texts. Several are joined.
    label : str, int or list of them, default="label"
        The column of labels. Of several, each is a category and holds 0 or 1.
    groups : str or int, optional
        A column of groups, such as authors, which folds keep together.
    format : str, optional
        "csv", "tsv", "excel", "jsonl", "json", "parquet", "arff", "fasttext", "svmlight" or
        "folders". By default, as `path` ends.
    encoding : str, default="utf-8"
        Of the file's text. It is never guessed.
    header : bool, default=True
        If False, the first row is a document too, and columns go by number, from 1.
    separator : str, optional
        What parts the fields of CSV or TSV. By default, what parts the names of the header.
    quotes : bool, optional
        Whether `quote_char` encloses a field. None: yes, but stop where that is in doubt.
    quote_char : str, default='"'
        The quotation mark of CSV or TSV.
    sheet : str, optional
        The name of the sheet, in a workbook that has several.
    label_separator : str, default="|"
        What stands between the labels in one cell; "" if a cell is one label.
    skip_unlabelled : bool, default=False
        Leave out the rows without a label, rather than stop at the first.
    keep_unlabelled : bool, default=False
        Keep those rows, as documents in no category.

    Examples
    --------
    >>> from pathlib import Path
    >>> from termsieve.corpora.files import CorpusFile, read_documents
    >>> _ = Path("shed.tsv").write_text(2 * "garden\\tmuddy spade\\nkitchen\\tsteel whisk\\n")
    >>> read_documents(CorpusFile("shed.tsv", header=False, text=2, label=1))
    Corpus('shed.tsv': 4 documents, as text, 2 categories)
    """

    path: Table

    @property
    def name(self) -> str:
        """What messages call the corpus."""
        return f"the {FRAME}" if isinstance(self.path, pd.DataFrame) else str(self.path)

    @property
    def kind(self) -> str:
        """The format, as named or as the path implies."""
        if isinstance(self.path, pd.DataFrame):
            return FRAME
        if not isinstance(self.path, str | os.PathLike):
            raise ValueError(
                f"A corpus is read from a path or a pandas DataFrame, not {self.path!r:.60}."
            )
        return format_of(Path(self.path), self.format)

    def batches(self) -> Iterator[Batch]:
        """Read the corpus once, holding one batch at a time."""
        if not self.columns("label"):
            raise ValueError(f"{option('label')} must name at least one column.")
        for records in _in_batches(with_census(self._records(), self, self.name)):
            yield self._batch(records)

    def counts(self) -> Iterator[tuple[sparse.csr_array, list[str]]]:
        """Batches of a file of counts, each with its columns' terms. No label is needed."""
        for records in self._unlabelled():
            counts, _, _, terms = self._batch(records)
            if isinstance(counts, list):
                raise ValueError(f"{self.name} holds texts, but this needs counts of terms.")
            features, columns = np.unique(counts.indices, return_inverse=True)
            parts = (counts.data, columns.astype(np.int32), counts.indptr.astype(np.int32))
            names = [str(one) if terms is None else terms[one] for one in features.tolist()]
            yield sparse.csr_array(parts, shape=(len(records), len(names))), names

    def rows(self) -> Iterator[Rows]:
        """Read the texts with all their columns, a batch at a time. No label is needed."""
        for records in self._unlabelled():
            texts = self._batch(records).documents
            if not isinstance(texts, list):
                raise ValueError(f"{self.name} holds counts of terms, but this needs texts.")
            names = records[0].row.names
            if all(record.row.names == names for record in records):
                cells = [list(record.row.values) for record in records]
                yield Rows(texts, pd.DataFrame(cells, columns=list(names), dtype=object))
            else:
                fields = [dict(zip(*record.row[1:], strict=True)) for record in records]
                yield Rows(texts, pd.DataFrame(fields, dtype=object))

    def _batch(self, records: list[Record]) -> Batch:
        documents: Any = [record.content for record in records]
        terms = None
        if isinstance(documents[0], FeatureLine):
            documents = parse_features(documents, [record.row.place for record in records])
        elif isinstance(documents[0], Counts):
            documents, terms = counts_matrix(documents), documents[0].terms
        labels = [record.labels for record in records]
        return Batch(documents, labels, [record.group for record in records], terms)

    def _unlabelled(self) -> Iterator[list[Record]]:
        return _in_batches(replace(self, label=(), groups=None)._records())

    def _records(self) -> Iterator[Record]:
        kind = self.kind
        check_columns(self)
        refuse_idle_options(self, kind)
        if isinstance(self.path, pd.DataFrame):
            return records_of(read_frame(self.path, self, f"The {FRAME}"), self)
        return records_of(FORMATS[kind].read(Path(self.path), self), self)


def as_source(source: CorpusFile | Table) -> CorpusFile:
    """A bare path or DataFrame is read with the default options."""
    return source if isinstance(source, CorpusFile) else CorpusFile(source)


def _in_batches(records: Iterable[Record]) -> Iterator[list[Record]]:
    batch, size = [], 0
    for record in records:
        batch.append(record)
        # Every cell counts, since a row is held whole.
        size += sum(map(_size, record.row.values))
        if size >= words.BATCH_CHARACTERS or len(batch) >= words.BATCH_DOCUMENTS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _size(cell: object) -> int:
    """About the characters that a cell would take as text."""
    if isinstance(cell, str | bytes):
        return len(cell) + 1
    return len("1000:10 ") * len(cell.values) if isinstance(cell, Counts) else 1
