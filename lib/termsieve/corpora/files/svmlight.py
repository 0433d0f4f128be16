"""The svmlight format: a line holds a document's labels, then its `feature:value` pairs."""

import io
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy import sparse

from termsieve.corpora.files.layout import Layout, Row
from termsieve.corpora.files.lines import read_lines

# The first word, unless it is a pair, and whatever commas join to it.
_LABELS = re.compile(r"(?:[^\s:,]++(?!:)(?:\s*+,\s*+(?:[^\s:,]++(?!:))?)*+)?")


class FeatureLine(str):
    """The `feature:value` pairs of one line, still to be parsed."""


def read_svmlight(path: Path, layout: Layout) -> Iterator[Row]:
    """Each line with its labels. `parse_features` reads the rest, many lines at once."""
    names = layout.own_names
    for number, line in enumerate(read_lines(path, layout.encoding), start=1):
        content = line.partition("#")[0].strip()
        if not content:
            continue
        place, written = f"{path}, line {number}", _LABELS.match(content)[0]  # type: ignore[index]
        try:
            labels = sorted({float(label) for label in written.split(",") if label.strip()})
        except ValueError as error:
            raise ValueError(
                f"{place}: {written!r:.40} is not a label. An svmlight line reads like "
                "'1 3:2 7:1', or '1,4 3:2 7:1' with several labels."
            ) from error
        yield Row(place, names, (FeatureLine(f"0 {content.removeprefix(written)}\n"), labels))


def parse_features(lines: list[str], places: list[str]) -> sparse.csr_array:
    """The features of some lines. A column's number is the one that the file gives it."""
    from sklearn.datasets import load_svmlight_file  # slow to import

    try:
        values, _ = load_svmlight_file(io.BytesIO("".join(lines).encode()), zero_based=True)
        if not np.all(np.isfinite(values.data) & (values.data >= 0)):
            raise ValueError("a value is negative, infinite or NaN, but a count cannot be")
    except (ValueError, OverflowError) as error:
        if len(lines) == 1:
            raise ValueError(
                f"{places[0]}: {str(error).rstrip('.')}. Features are pairs such as '3:2 7:1', "
                "in rising order, numbered below 2**31."
            ) from error
        # The parser does not say which line it refused, so halve the batch until one is left.
        half = len(lines) // 2
        parse_features(lines[:half], places[:half])
        parse_features(lines[half:], places[half:])
        raise
    values.eliminate_zeros()
    return sparse.csr_array(values)
