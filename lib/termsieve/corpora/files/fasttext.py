"""fastText's format: a line is a text, in which a word that starts with __label__ is a label."""

import re
from collections.abc import Iterator
from pathlib import Path

from termsieve.corpora.files.layout import Layout, Row
from termsieve.corpora.files.lines import read_lines

_PREFIX = "__label__"
_LABEL = re.compile(rf"(?<!\S){_PREFIX}(\S*)\s*")


def read_fasttext(path: Path, layout: Layout) -> Iterator[Row]:
    """Labels may stand anywhere in the line, as fastText allows."""
    names = layout.own_names
    for number, line in enumerate(read_lines(path, layout.encoding), start=1):
        if not line.strip():
            continue
        place, labels = f"{path}, line {number}", _LABEL.findall(line)
        if line.count(_PREFIX) > len(labels):
            raise ValueError(
                f"{place}: {_PREFIX} stands inside a word, in {line.strip()!r:.60}. Put a space "
                "before and after each label, and no quotation marks around it."
            )
        yield Row(place, names, (_LABEL.sub("", line).strip(), labels))
