"""The formats that have no columns: fastText's lines, svmlight's lines, and category folders."""

import io
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy import sparse

from termsieve.corpora.files import limits
from termsieve.corpora.files.lines import is_clutter, read_lines, too_long
from termsieve.corpora.files.rows import Layout, Row

_FASTTEXT_PREFIX = "__label__"
_FASTTEXT_LABEL = re.compile(rf"(?<!\S){_FASTTEXT_PREFIX}(\S*)\s*")
# The first word, unless it is a pair, and whatever commas join to it.
_SVMLIGHT_LABELS = re.compile(r"(?:[^\s:,]++(?!:)(?:\s*+,\s*+(?:[^\s:,]++(?!:))?)*+)?")


class FeatureLine(str):
    """The `feature:value` pairs of one line, still to be parsed."""


def read_svmlight(path: Path, layout: Layout) -> Iterator[Row]:
    """Each line with its labels. `parse_features` reads the rest, many lines at once."""
    names = layout.own_names
    for number, line in enumerate(read_lines(path, layout.encoding), start=1):
        content = line.partition("#")[0].strip()
        if not content:
            continue
        place, written = f"{path}, line {number}", _SVMLIGHT_LABELS.match(content)[0]  # type: ignore[index]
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


def read_fasttext(path: Path, layout: Layout) -> Iterator[Row]:
    """A line is a text, in which any word that starts with __label__ is a label."""
    names = layout.own_names
    for number, line in enumerate(read_lines(path, layout.encoding), start=1):
        if not line.strip():
            continue
        place, labels = f"{path}, line {number}", _FASTTEXT_LABEL.findall(line)
        if line.count(_FASTTEXT_PREFIX) > len(labels):
            raise ValueError(
                f"{place}: {_FASTTEXT_PREFIX} stands inside a word, in {line.strip()!r:.60}. Put a "
                "space before and after each label, and no quotation marks around it."
            )
        yield Row(place, names, (_FASTTEXT_LABEL.sub("", line).strip(), labels))


def read_folders(path: Path, layout: Layout) -> Iterator[Row]:
    """Files with the same name and text in several folders are one document with several labels."""
    names = (*layout.own_names, "file")
    folders = [entry for entry in _entries(path) if entry.is_dir()]
    if not folders and layout.verbatim:  # new documents, which need no category
        for file in _entries(path):
            yield Row(str(file), names[::2], (_read_document(file, layout), _spelt(file.name)))
        return
    if not folders:
        raise ValueError(
            f"{path} holds no folders. Put each category's documents in a folder of its name, "
            "or name one file."
        )
    holders = defaultdict(list)
    for folder in folders:
        for entry in _entries(folder):
            if entry.is_dir():
                raise ValueError(
                    f"{entry} is a folder, but a category's folder may hold only documents. "
                    f"If {entry.name!r} is a category, read {folder} instead."
                )
            holders[entry.name].append(folder)
    for name in sorted(holders):
        categories = defaultdict(list)
        for folder in holders[name]:
            categories[_read_document(folder / name, layout)].append(folder.name)
        for text, labels in categories.items():
            yield Row(
                str(path / labels[0] / name), names, (text, [*map(_spelt, labels)], _spelt(name))
            )


def _spelt(name: str) -> str:
    """Names that the locale could not decode stay distinct."""
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace")


def _entries(folder: Path) -> list[Path]:
    return sorted(entry for entry in folder.iterdir() if not is_clutter(entry.name))


def _read_document(path: Path, layout: Layout) -> str:
    lines, characters = [], 0
    for line in read_lines(path, layout.encoding, layout.verbatim):
        lines.append(line)
        characters += len(line)
        if characters > limits.DOCUMENT_CHARACTERS:
            raise too_long(str(path))
    return "".join(lines)
