"""A folder with one folder for each category, and one file for each document."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from termsieve.corpora.files import limits
from termsieve.corpora.files.layout import Layout, Row
from termsieve.corpora.files.lines import is_clutter, read_lines, too_long


def read_folders(path: Path, layout: Layout) -> Iterator[Row]:
    """Files with the same name and text in several folders are one document with several labels."""
    names, encoding = (*layout.own_names, "file"), layout.encoding
    folders = [entry for entry in _entries(path) if entry.is_dir()]
    if not folders and not layout.columns("label"):  # new documents, which need no category
        for file in _entries(path):
            yield Row(str(file), names[::2], (_read_document(file, encoding), _spelt(file.name)))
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
            categories[_read_document(folder / name, encoding)].append(folder.name)
        for text, labels in categories.items():
            yield Row(
                str(path / labels[0] / name), names, (text, [*map(_spelt, labels)], _spelt(name))
            )


def _spelt(name: str) -> str:
    """Names that the locale could not decode stay distinct."""
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace")


def _entries(folder: Path) -> list[Path]:
    return sorted(entry for entry in folder.iterdir() if not is_clutter(entry.name))


def _read_document(path: Path, encoding: str) -> str:
    lines, characters = [], 0
    for line in read_lines(path, encoding):
        lines.append(line)
        characters += len(line)
        if characters > limits.DOCUMENT_CHARACTERS:
            raise too_long(str(path))
    return "".join(lines)
