"""Open a text file, compressed or not, and name the cause when it cannot be read."""

import io
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from termsieve.corpora.files import limits
from termsieve.text.words import fold

COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd"}


class Record(NamedTuple):
    """One document as its file gives it, unchecked."""

    place: str
    text: object
    label: object


def read_lines(path: Path, encoding: str) -> Iterator[str]:
    """The lines of a file, each ending in a line feed whatever system wrote it."""
    compression = COMPRESSIONS.get(path.suffix.lower())
    with path.open("rb") as file:
        source = pa.input_stream(file, compression=compression) if compression else file
        try:
            text = io.TextIOWrapper(source, encoding=encoding)
            number = 0
            while line := text.readline(limits.DOCUMENT_CHARACTERS + 1):
                number += 1
                if len(line) > limits.DOCUMENT_CHARACTERS:
                    raise too_long(f"{path}, line {number}")
                # Files joined end to end have a byte-order mark at each joint.
                yield line.removeprefix("\ufeff")
        except UnicodeError as error:
            raise ValueError(
                f"{path} is not {encoding} text{_near(error)}. Save it as UTF-8, or name its "
                "encoding: for instance --encoding cp1252 (Windows), utf-16 or latin-1."
            ) from error
        except LookupError as error:
            raise ValueError(f"Unknown encoding {encoding!r}.") from error
        except OSError as error:
            raise OSError(f"{path} cannot be read: {error}") from error


def too_long(place: str) -> ValueError:
    return ValueError(
        f"{place}: the document is past the limit of {limits.DOCUMENT_CHARACTERS:,} characters."
    )


def places_of(wanted: str, names: Sequence[str]) -> list[int]:
    """Where a column's name stands: as written, or else whatever its case and spacing."""
    exact = [place for place, name in enumerate(names) if name == wanted]
    return exact or [place for place, name in enumerate(names) if _plain(name) == _plain(wanted)]


def find_column(option: str, wanted: str, names: Sequence[str], where: str) -> int:
    """The one place of a column's name."""
    places = places_of(wanted, names)
    if len(places) > 1:
        raise ValueError(f"{where} has {len(places)} columns named {wanted!r}. Rename all but one.")
    if not places:
        listed = ", ".join(f"{name!r:.40}" for name in names[:20]) + ", …" * (len(names) > 20)
        raise ValueError(
            f"{where} has no column {wanted!r}. It names: {listed or 'none'}. "
            f"Choose one with --{option}."
        )
    return places[0]


def _plain(name: str) -> str:
    return " ".join(fold(name).split())


def _near(error: UnicodeError) -> str:
    if not isinstance(error, UnicodeDecodeError):
        return ""
    return f" (near {error.object[max(error.start - 20, 0) : error.end + 10]!r})"
