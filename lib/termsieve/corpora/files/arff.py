"""Weka's ARFF, with a string attribute of texts or a numeric attribute for each term."""

import io
import math
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import IO, Any

import numpy as np
from scipy import sparse

from termsieve._options import option
from termsieve.corpora.files.lines import read_lines
from termsieve.corpora.files.rows import Counts, Layout, Row, find_column, places_of

# Each attribute's type: "NUMERIC", "STRING", or the list of a nominal attribute's values.
Attributes = dict[str, Any]
Instances = Iterator[tuple[str, dict[int, Any]]]

_WORD = r"""(?:'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|[^\s,{}]++)"""
_DECLARATION = re.compile(rf"(?i)(@attribute)\s+({_WORD})\s*(.*)")
_NOMINAL = re.compile(rf"(\{{\s*{_WORD}(?:\s*,\s*{_WORD})*+\s*\}})\s*(?:%.*)?")


def decoded(lines: Iterable[str], where: str) -> tuple[Attributes, Instances]:
    """The attributes, and then each row's place and values, by column."""
    import arff

    lines, opening, number = iter(lines), [], 0
    for line in lines:
        opening.append(_plain_declaration(line.strip()))
        if line.strip().lower().startswith("@data"):
            break
    for line in lines:  # up to the first row, which shows whether rows are sparse
        opening.append(line.strip())
        if opening[-1][:1] not in ("", "%"):
            break
    if not any(opening):
        raise ValueError(f"{where} is empty: it holds no documents.")
    is_sparse = any(line.startswith("{") for line in opening[-1:])
    unreadable: list[Exception] = []

    def counted() -> Iterator[str]:
        nonlocal number
        try:
            for line in chain(opening, lines):
                number += 1
                yield line
        except ValueError as error:
            unreadable.append(error)
            raise

    def fault(error: Exception) -> Exception:
        if unreadable:
            return unreadable[0]
        # The parser's own words take the number of the line, and may hold a row with a % in it.
        words = getattr(error, "message", None) or str(error)
        cause = re.sub(r",? (at|in) line %d", "", words).rstrip(".")
        return ValueError(f"{where}, line {number} is not valid ARFF: {cause:.120}.")

    def instances(rows: Iterable[Any]) -> Instances:
        try:
            for row in rows:
                yield f"{where}, line {number}", row if is_sparse else dict(enumerate(row))
        except (arff.ArffException, ValueError) as error:
            raise fault(error) from None

    try:
        content = arff.load(counted(), return_type=arff.LOD_GEN if is_sparse else arff.DENSE_GEN)
    except (arff.ArffException, ValueError, IndexError) as error:
        raise fault(error) from None
    return dict(content["attributes"]), instances(content["data"])


def _plain_declaration(line: str) -> str:
    """Weka allows more than the parser: tabs, any relation's name, dates, fractional integers."""
    if line.lower().startswith("@relation"):
        return "@relation corpus"
    if not (declared := _DECLARATION.fullmatch(line)):
        return line
    keyword, name, kind = declared.groups()
    if kind.startswith("{"):
        # The parser's own pattern takes exponential time to refuse a bad list.
        nominal = _NOMINAL.fullmatch(kind)
        return f"{keyword} {name} {nominal[1] if nominal else 'invalid'}"
    kind = re.sub(r"(?i)^(integer|real|numeric)\b.*", "numeric", kind)
    return f"{keyword} {name} " + re.sub(r"(?i)^(date|string)\b.*", "string", kind)


def read_arff(path: Path, layout: Layout) -> Iterator[Row]:
    """Texts if there is an attribute for them, and counts if not."""
    return _rows(read_lines(path, layout.encoding), str(path), layout)


def read_arff_counts(
    file: str | os.PathLike[str] | IO[bytes], encoding: str = "utf-8"
) -> tuple[sparse.csr_array, np.ndarray, np.ndarray]:
    """The counts, each document's class and all declared terms, from a path or an open file."""
    if isinstance(file, str | os.PathLike):
        rows = list(read_arff(Path(file), Layout(encoding=encoding)))
    else:
        name = str(getattr(file, "name", "The file"))
        rows = list(_rows(io.TextIOWrapper(file, encoding), name, Layout()))
    if not rows or not isinstance(rows[0].values[0], Counts):
        raise ValueError("The ARFF file holds no counts of terms.")
    documents, labels = zip(*(row.values for row in rows), strict=True)
    return counts_matrix(documents), np.array(labels), np.array(documents[0].terms, dtype=object)


def counts_matrix(documents: Sequence[Counts]) -> sparse.csr_array:
    """Documents × features."""
    ends = np.cumsum([0, *(len(document.values) for document in documents)], dtype=np.int32)
    columns = np.fromiter((key for one in documents for key in one.values), np.int32)
    values = np.fromiter((value for one in documents for value in one.values.values()), float)
    shape = (len(documents), len(documents[0].terms))
    matrix = sparse.csr_array((values, columns, ends), shape=shape)
    matrix.eliminate_zeros()
    return matrix.sorted_indices()


def _rows(lines: Iterable[str], where: str, layout: Layout) -> Iterator[Row]:
    attributes, instances = decoded(lines, where)
    not_counts = [name for name, kind in attributes.items() if not _is_count(kind)]
    holds_text = "STRING" in attributes.values() or places_of(layout.own_names[0], not_counts)
    read = _text_rows if holds_text else _count_rows
    return read(attributes, instances, where, layout)


def _text_rows(
    attributes: Attributes, instances: Instances, where: str, layout: Layout
) -> Iterator[Row]:
    names, omitted = list(attributes), _omitted(attributes)
    if layout.columns("label") == ["label"] and not places_of("label", names):
        for column in _evident_class(attributes):
            names[column] = "label"
    layout.places(names, where)
    for place, values in instances:
        yield Row(place, tuple(names), [values.get(*pair) for pair in enumerate(omitted)])


def _count_rows(
    attributes: Attributes, instances: Instances, where: str, layout: Layout
) -> Iterator[Row]:
    names, omitted, labels = list(attributes), _omitted(attributes), layout.columns("label")
    # A term may be called "label", so the class goes first.
    chosen = _evident_class(attributes) if labels in ([], ["label"]) else []
    chosen = chosen or [find_column("label", name, names, where) for name in labels]
    chosen += [find_column("groups", name, names, where) for name in layout.columns("groups")]
    counted = [column for column in range(len(names)) if column not in chosen]
    for name in (names[column] for column in counted):
        if not _is_count(attributes[name]):
            raise ValueError(
                f"{where}: the attribute {name!r} holds no counts. Name it with {option('text')} "
                f"or {option('label')}, or remove it."
            )
    terms = [names[column] for column in counted]
    term_of = {column: term for term, column in enumerate(counted)}
    header = (*layout.columns("text"), *labels, *layout.columns("groups"))
    for place, values in instances:
        counts = [Counts(_counts(values, term_of, terms, place), terms)] * len(
            layout.columns("text")
        )
        yield Row(place, header, [*counts, *(values.get(one, omitted[one]) for one in chosen)])


def _evident_class(attributes: Attributes) -> list[int]:
    """The class has no usual name. If one attribute alone is nominal, it need not be named."""
    nominal = [column for column, kind in enumerate(attributes.values()) if isinstance(kind, list)]
    return nominal if len(nominal) == 1 else []


def _omitted(attributes: Attributes) -> list[Any]:
    """What a sparse row leaves out: zeros, empty texts, and the first of nominal values."""
    return [
        kind[0] if isinstance(kind, list) else {"STRING": "", "NUMERIC": 0}[kind]
        for kind in attributes.values()
    ]


def _is_count(kind: Any) -> bool:
    """Mulan's files declare presence as the nominal values {0,1}."""
    return kind in ("NUMERIC", ["0", "1"])


def _counts(
    values: dict[int, Any], term_of: dict[int, int], terms: list[str], place: str
) -> dict[int, float]:
    counts = {
        term_of[column]: math.nan if value is None else float(value)
        for column, value in values.items()
        if value != 0 and column in term_of
    }
    for term, count in counts.items():
        if not 0 <= count < math.inf:
            raise ValueError(
                f"{place}: the count of {terms[term]!r} is missing, negative or infinite."
            )
    return counts
