"""A folder with one folder for each category, and one file for each document."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from termsieve.corpora.files import limits
from termsieve.corpora.files.lines import Record, read_lines, too_long

_SYSTEM_FILES = {"__macosx", "desktop.ini", "thumbs.db"}


def read_folders(path: Path, encoding: str) -> Iterator[Record]:
    """Files with the same name and text in several folders are one document with several labels."""
    folders = [entry for entry in _entries(path) if entry.is_dir()]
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
            yield Record(str(path / labels[0] / name), text, list(map(_spelt, labels)))


def _spelt(name: str) -> str:
    """Names that the locale could not decode stay distinct."""
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace")


def _entries(folder: Path) -> list[Path]:
    return sorted(
        entry
        for entry in folder.iterdir()
        if not entry.name.startswith(".") and entry.name.lower() not in _SYSTEM_FILES
    )


def _read_document(path: Path, encoding: str) -> str:
    lines, characters = [], 0
    for line in read_lines(path, encoding):
        lines.append(line)
        characters += len(line)
        if characters > limits.DOCUMENT_CHARACTERS:
            raise too_long(str(path))
    return "".join(lines)
