"""A list of labels that a program has written into one cell of text."""

import ast
import json
import re

from termsieve._options import option

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_NUMBER = r"[-+]?\d++(?:\.\d*+)?(?:e[-+]?\d++)?"
_VALUE = rf"{_QUOTED}|{_NUMBER}|None|null|nan|NaN"
# NumPy 2 shows the items of a list as np.str_('grain'); Python 2 showed u'grain'.
_ITEM = re.compile(rf"(?:np\.\w+\(({_VALUE})\)|u?({_VALUE}))(?:\s*,\s*|\s+|\Z)")
# NumPy's arrays, Python's frozen sets and R's vectors, around a list or in its place.
_CALL = re.compile(
    r"(?:np\.|numpy\.)?(?:array|frozenset|set|list|tensor|c)\((.*?)(?:,\s*dtype=[^,]*)?\)", re.S
)
_BRACKETS = {"[": "]", "(": ")", "{": "}"}
# What is left of a list that cannot be read: it opens like one, or is words between commas.
_LIKE_A_LIST = re.compile(
    r"""[\[({]\s*(?:['"\[({]|np\.|b')|\[[^\],]*,[^\]]*\]\Z|\{[^},]*,[^}]*\}\Z"""
)


def written_list(cell: str) -> list[object] | None:
    """The items of ['a', 'b'], ['a' 'b'], ('a',), {'a'} or [0. 2.]; None for a plain label."""
    cell = cell.strip()
    call = _CALL.fullmatch(cell)
    inner = call[1].strip() if call else cell
    bracketed = len(inner) > 1 and _BRACKETS.get(inner[0]) == inner[-1]
    if call or bracketed:
        items = _items(inner[1:-1].strip() if bracketed else inner)
        # A tuple of one has a comma, so (1) is a plain label.
        is_plain = cell[0] == "(" and "," not in cell and items
        if items is not None and not is_plain:
            return items
    if _LIKE_A_LIST.match(inner):
        raise ValueError(
            f"the labels in {cell!r:.60} cannot be told apart. Write a list as ['a', 'b'] or a|b, "
            f"or pass {option('label_separator', '')} if each cell is one label"
        )
    return None


def _items(text: str) -> list[object] | None:
    items, position = [], 0
    while position < len(text):
        if not (item := _ITEM.match(text, position)):
            return None
        try:
            items.append(_value(item[1] or item[2]))
        except (ValueError, SyntaxError):
            return None
        position = item.end()
    return items


def _value(written: str) -> object:
    if written[0] == '"':
        return json.loads(written, strict=False)
    if written[0] == "'":
        return ast.literal_eval(written) if "\\" in written else written[1:-1]
    if written[0] in "nN":
        return None
    return written if written.lstrip("+-").isdecimal() else float(written)
