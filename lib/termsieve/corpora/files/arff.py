"""Weka's ARFF, with a string attribute of texts or a numeric attribute for each term."""

import io
import math
import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import takewhile
from pathlib import Path
from typing import IO, Any

import numpy as np
from scipy import sparse

from termsieve._options import option
from termsieve.corpora.files.cells import number_in
from termsieve.corpora.files.lines import read_lines
from termsieve.corpora.files.rows import Counts, Layout, Row, place_of, places_of

# Each attribute's type: "NUMERIC", "STRING", or the list of a nominal attribute's values.
Attributes = dict[str, Any]
# The place of each line that says something, and its tokens, still in their quotation marks.
Lines = Iterator[tuple[str, list[str]]]

# Commas and blanks both part the tokens.
_TOKEN = re.compile(
    r"""
      [^\s,{}%'"][^\s,{}]*+                        # a word
    | '(?:[^'\\]|\\.)*+' | "(?:[^"\\]|\\.)*+"      # a quoted text
    | %.*                                          # a comment
    | [{}'"]                                       # a brace, or a quotation mark left open
    | (?<=,)(?=\s*(?:,|\Z)) | \A(?=,)              # an empty field
    """,
    re.VERBOSE,
)
_MARKS = {"{", "}", "'", '"'}
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|[0-7]{1,3}|.)")
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t", "b": "\b", "f": "\f"}
_TYPES = {
    **dict.fromkeys(("numeric", "integer", "real"), "NUMERIC"),
    **dict.fromkeys(("string", "date"), "STRING"),
}


def read_arff(path: Path, layout: Layout) -> Iterator[Row]:
    """Texts if there is an attribute for them, and counts if not."""
    return _rows(read_lines(path, layout.encoding), str(path), layout)


def read_arff_counts(
    file: IO[bytes], encoding: str = "utf-8"
) -> tuple[sparse.csr_array, np.ndarray, np.ndarray]:
    """The counts, each document's class, and all the terms that the file declares."""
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


def _rows(text: Iterable[str], source: str, layout: Layout) -> Iterator[Row]:
    lines = _tokenised(text, source)
    attributes = _header(lines, source)
    not_counts = [name for name, kind in attributes.items() if not _is_count(kind)]
    holds_text = "STRING" in attributes.values() or places_of(layout.own_names[0], not_counts)
    return (_text_rows if holds_text else _count_rows)(attributes, lines, source, layout)


def _text_rows(attributes: Attributes, lines: Lines, source: str, layout: Layout) -> Iterator[Row]:
    names, omitted = list(attributes), _omitted(attributes)
    if layout.columns("label") == ["label"] and not places_of("label", names):
        for column in _evident_class(attributes):
            names[column] = "label"
    layout.places(names, source)
    for place, values in _instances(lines, attributes, number_in):
        yield Row(place, tuple(names), [values.get(*pair) for pair in enumerate(omitted)])


def _count_rows(attributes: Attributes, lines: Lines, source: str, layout: Layout) -> Iterator[Row]:
    names, omitted = list(attributes), _omitted(attributes)
    chosen = {}
    # A term may be called "label", so the class goes first.
    if layout.columns("label") in ([], ["label"]) and (evident := _evident_class(attributes)):
        chosen["label"] = evident[0]
    for role, name in layout.wanted:
        if role != "text" and name not in chosen:
            chosen[name] = place_of(role, name, names, source, "column")
    counted = sorted(set(range(len(names))) - set(chosen.values()))
    for name in (names[column] for column in counted):
        if not _is_count(attributes[name]):
            raise ValueError(
                f"{source}: the attribute {name!r} holds no counts. Name it with {option('text')} "
                f"or {option('label')}, or remove it."
            )
    terms = [names[column] for column in counted]
    term_of = {column: term for term, column in enumerate(counted)}
    texts = layout.columns("text")
    for place, values in _instances(lines, attributes, float):
        counts = [Counts(_counts(values, term_of, terms, place), terms)] * len(texts)
        others = [values.get(column, omitted[column]) for column in chosen.values()]
        yield Row(place, (*texts, *chosen), [*counts, *others])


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


def _tokenised(text: Iterable[str], source: str) -> Lines:
    for number, line in enumerate(text, start=1):
        tokens = _TOKEN.findall(line.strip())
        if "%" in line:
            tokens = list(takewhile(lambda token: not token.startswith("%"), tokens))
        if tokens:
            yield f"{source}, line {number}", tokens


def _header(lines: Lines, source: str) -> Attributes:
    """The attributes. `lines` is left at the first row."""
    attributes: Attributes = {}
    place = None
    for place, (keyword, *tokens) in lines:
        match keyword.lower(), tokens:
            case "@relation", _:
                continue
            case "@data", [] if attributes:
                return attributes
            case "@attribute", [name, "{", *values, "}"] if values and _MARKS.isdisjoint(values):
                kind: Any = list(map(_unquoted, values))
            case "@attribute", [name, word, *_] if word.lower() in _TYPES:
                kind = _TYPES[word.lower()]
            case _:
                raise _invalid(
                    place,
                    f"{' '.join([keyword, *tokens])!r:.60} is not @relation, @data, or an "
                    "@attribute that is numeric, string, date or {a, b}",
                )
        if _unquoted(name) in attributes:
            raise _invalid(place, f"two attributes are named {name:.40}")
        attributes[_unquoted(name)] = kind
    if place is None:
        raise ValueError(f"{source} is empty: it holds no documents.")
    raise _invalid(place, "the file ends before @data")


def _instances(
    lines: Lines, attributes: Attributes, number: Callable[[str], float]
) -> Iterator[tuple[str, dict[int, Any]]]:
    """Each row's place, and its values by column."""
    kinds, has_warned = list(attributes.values()), False
    for place, tokens in lines:
        try:
            weight = 1.0
            if len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}":
                tokens, weight = tokens[:-3], float(tokens[-2])
            values = {
                column: _value(token, kinds[column], number)
                for column, token in _by_column(tokens, len(kinds)).items()
            }
        except ValueError as error:
            raise _invalid(place, f"{error!s:.120}") from error
        if weight != 1 and not has_warned:
            has_warned = True
            warnings.warn(
                f"{place} has the weight {weight:g}. Weights are ignored: each row counts once.",
                stacklevel=2,
            )
        yield place, values


def _by_column(tokens: list[str], width: int) -> dict[int, str]:
    """A sparse row is {column value, ...}, and a dense one has a value for every column."""
    is_sparse = tokens[0] == "{" and tokens[-1] == "}"
    inner = tokens[1:-1] if is_sparse else tokens
    if not _MARKS.isdisjoint(inner):
        raise ValueError("a brace or a quotation mark does not close")
    if not is_sparse:
        if len(inner) != width:
            raise ValueError(
                f"it has {len(inner):,} values for {width:,} attributes. A text that holds a space "
                "or a comma must be in quotes"
            )
        return dict(enumerate(inner))
    by_column = dict(zip(map(int, inner[::2]), inner[1::2], strict=False))
    if 2 * len(by_column) != len(inner) or not all(0 <= column < width for column in by_column):
        raise ValueError(f"a sparse row has pairs of a new column below {width:,} and its value")
    return by_column


def _value(token: str, kind: Any, number: Callable[[str], float]) -> Any:
    if token in ("?", ""):
        return None
    text = _unquoted(token)
    if kind == "NUMERIC":
        return number(text)
    if kind != "STRING" and text not in kind:
        raise ValueError(f"{text!r:.40} is not among the values declared for its attribute")
    return text


def _unquoted(token: str) -> str:
    return _ESCAPE.sub(_unescaped, token[1:-1]) if token[:1] in ("'", '"') else token


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1]
    if code[0] in "01234567":
        return chr(int(code, 8))
    return chr(int(code[1:], 16)) if len(code) > 1 else _CONTROLS.get(code, code)


def _invalid(place: str, cause: str) -> ValueError:
    return ValueError(f"{place} is not valid ARFF: {cause}.")
