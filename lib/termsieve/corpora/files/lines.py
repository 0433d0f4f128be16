"""Open a file, compressed or not, and name the cause when it cannot be read."""

import io
import lzma
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePath
from typing import IO, Any

import pyarrow as pa

from termsieve._options import option
from termsieve.corpora.files import limits

COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd", ".xz": "xz"}

_SYSTEM_FILES = {"__macosx", "desktop.ini", "thumbs.db"}
_NOTES = ("readme", "license", "licence")
# Under Latin-1 any bytes are text, so no decoder would refuse these.
_NOT_TEXT = {
    b"PAR1\x15": "a Parquet file",
    b"PK\x03\x04": "a zip archive, a workbook or a Word document",
    b"\xd0\xcf\x11\xe0": "a workbook or a Word document",
    b"%PDF-": "a PDF",
    b"\x1f\x8b": "compressed with gzip",
    b"BZh91AY": "compressed with bzip2",
    b"\x28\xb5\x2f\xfd": "compressed with Zstandard",
    b"\xfd7zXZ": "compressed with xz",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
}


def is_clutter(name: str) -> bool:
    """Whether a file or folder is one that operating systems leave about."""
    return name.startswith(".") or name.lower() in _SYSTEM_FILES


def inner_name(path: Path) -> str:
    """The file's name or, for a zip archive, that of the one table in it."""
    if path.suffix.lower() != ".zip":
        return path.name
    try:
        with zipfile.ZipFile(path) as archive:
            names = [entry.filename for entry in archive.infolist() if not entry.is_dir()]
    except zipfile.BadZipFile as error:
        raise ValueError(f"{path} is not a zip archive, or is cut short.") from error
    tables = [
        name
        for name in names
        if not any(map(is_clutter, PurePath(name).parts))
        and PurePath(name).stem.lower() not in _NOTES
    ]
    if len(tables) != 1:
        raise ValueError(
            f"{path} must hold one table, but holds {len(tables):,} files: {tables[:5]!r:.200}. "
            "Unpack it, and name the file or folder to read."
        )
    return tables[0]


@contextmanager
def open_bytes(path: Path, decompress: bool = True) -> Iterator[IO[bytes]]:
    """The content of a file, or of the one table in a zip archive."""
    name = inner_name(path)
    compression = COMPRESSIONS.get(PurePath(name).suffix.lower()) if decompress else None
    with ExitStack() as stack:
        file: Any = stack.enter_context(path.open("rb"))
        try:
            if path.suffix.lower() == ".zip":
                file = stack.enter_context(_member(zipfile.ZipFile(file), name))
            if compression == "xz":
                file = stack.enter_context(lzma.open(file))
            elif compression:
                file = io.BufferedReader(pa.input_stream(file, compression=compression))
            yield file
        except (OSError, EOFError, zipfile.BadZipFile, zlib.error, lzma.LZMAError) as error:
            raise OSError(f"{path} cannot be read: {error}") from error


def read_lines(path: Path, encoding: str, verbatim: bool = False) -> Iterator[str]:
    """The lines of a file. Unless `verbatim`, each ends in a line feed whatever system wrote it."""
    return whole_lines(read_pieces(path, encoding, verbatim), path, verbatim)


def read_pieces(path: Path, encoding: str, verbatim: bool = False) -> Iterator[str]:
    """The text of a file in lines, with a line past the limit cut into several pieces."""
    file: Any
    with open_bytes(path) as file:
        opening = file.peek(8)
        for signature, what in _NOT_TEXT.items():
            if opening.startswith(signature):
                raise ValueError(
                    f"{path} is not text: it is {what}. If it is the corpus, give its name the "
                    "usual ending; if it is a document, convert it to text or move it away."
                )
        try:
            with io.TextIOWrapper(file, encoding, newline="" if verbatim else None) as text:
                while piece := text.readline(limits.DOCUMENT_CHARACTERS + 1):
                    yield piece
        except UnicodeError as error:
            raise ValueError(
                f"{path} is not {encoding} text{_near(error)}. Save it as UTF-8, or name its "
                f"encoding: for instance {option('encoding', 'cp1252')} (Windows), utf-16 or "
                "latin-1."
            ) from error
        except LookupError as error:
            raise ValueError(f"Unknown encoding {encoding!r}.") from error


def whole_lines(pieces: Iterable[str], path: Path, verbatim: bool = False) -> Iterator[str]:
    """The pieces of `read_pieces`, each of which must be a whole line."""
    first = ""
    for number, line in enumerate(pieces, start=1):
        if len(line) > limits.DOCUMENT_CHARACTERS:
            raise too_long(f"{path}, line {number}")
        if number == 1 and "\0" in line[:2]:
            raise ValueError(
                f"{path} opens with a NUL byte. If it is UTF-16, pass "
                f"{option('encoding', 'utf-16-le')} or utf-16-be."
            )
        # Files joined end to end have a byte-order mark at each joint, where the header repeats.
        unmarked = line.removeprefix("\ufeff")
        first = first or unmarked
        yield line if verbatim and unmarked != first else unmarked


def too_long(place: str) -> ValueError:
    return ValueError(
        f"{place}: the document is past the limit of {limits.DOCUMENT_CHARACTERS:,} characters."
    )


def _member(archive: zipfile.ZipFile, name: str) -> IO[bytes]:
    try:
        return archive.open(name)
    except RuntimeError as error:  # a password, or a method that Python lacks
        raise OSError(f"{error}. Unpack it first.") from error


def _near(error: UnicodeError) -> str:
    if not isinstance(error, UnicodeDecodeError):
        return ""
    return f" (near {error.object[max(error.start - 20, 0) : error.end + 10]!r})"
