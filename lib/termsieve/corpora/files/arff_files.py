"""Weka's ARFF, with a string attribute of texts or a numeric attribute for each term."""

import io
import math
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import IO, Any

import numpy as np
from scipy import sparse

from termsieve._wording import option
from termsieve.corpora.files.features import Counts, counts_matrix
from termsieve.corpora.files.layout import Layout, Row, find_column, places_of
from termsieve.corpora.files.lines import read_lines

# Each attribute's type: "NUMERIC", "STRING", or the list of a nominal attribute's values.
Attributes = dict[str, Any]
Instances = Iterator[tuple[str, dict[int, Any]]]

_DECLARATION = re.compile(r"""(?i)(@attribute)\s+('(?:[^'\\]|\\.)*'|"[^"]*"|[^\s{]+)\s*(.*)""")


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


def _rows(lines: Iterable[str], where: str, layout: Layout) -> Iterator[Row]:
    attributes, instances = _decoded(lines, where)
    names, types = list(attributes), list(attributes.values())
    # The class has no usual name. Where one attribute alone can be it, it need not be named.
    nominal = [name for name in names if isinstance(attributes[name], list)]
    unnamed = layout.columns("label") == ["label"] and not places_of("label", nominal)
    texts = [name for name in names if not _is_count(attributes[name])]
    holds_text = "STRING" in types or bool(places_of(layout.columns("text")[0], texts))
    if unnamed and len(nominal) == 1 and not (holds_text and places_of("label", names)):
        names = ["label" if name == nominal[0] else name for name in names]
        chosen = [list(attributes).index(nominal[0])]
    else:
        chosen = [find_column("label", name, names, where) for name in layout.columns("label")]
    # A sparse row leaves out zeros, and the first value of a nominal attribute.
    omitted = [kind[0] if isinstance(kind, list) else {"STRING": ""}.get(kind, 0) for kind in types]
    if holds_text:
        layout.places(names, where)
        for place, values in instances:
            yield Row(place, tuple(names), [values.get(*pair) for pair in enumerate(omitted)])
        return
    chosen += [find_column("groups", name, names, where) for name in layout.columns("groups")]
    _require_counts(attributes, chosen, where)
    terms = [name for column, name in enumerate(attributes) if column not in chosen]
    counted = (column for column in range(len(names)) if column not in chosen)
    term_of = {column: term for term, column in enumerate(counted)}
    header = tuple(name for _, name in replace(layout, text=layout.own_names[0]).wanted)
    for place, values in instances:
        others = [values.get(column, omitted[column]) for column in chosen]
        yield Row(place, header, [Counts(_counts(values, term_of, terms, place), terms), *others])


def _is_count(kind: Any) -> bool:
    """Mulan's files declare presence as the nominal values {0,1}."""
    return kind in ("NUMERIC", ["0", "1"])


def _require_counts(attributes: Attributes, chosen: list[int], where: str) -> None:
    for column, (name, kind) in enumerate(attributes.items()):
        if column not in chosen and not _is_count(kind):
            raise ValueError(
                f"{where}: the attribute {name!r} holds no counts. Name it with {option('text')} "
                f"or {option('label')}, or remove it."
            )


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


def _decoded(lines: Iterable[str], where: str) -> tuple[Attributes, Instances]:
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
    kind = re.sub(r"(?i)^(integer|real|numeric)\b.*", "numeric", kind)
    return f"{keyword} {name} " + re.sub(r"(?i)^(date|string)\b.*", "string", kind)
