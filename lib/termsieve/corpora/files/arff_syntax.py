"""ARFF through liac-arff, a row at a time, with errors that name their line."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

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
