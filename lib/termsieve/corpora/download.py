"""Find a corpus file on disk, or download it."""

import os
import tarfile
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from textwrap import shorten
from typing import NamedTuple, TypeVar

import pooch

from termsieve._files import atomic_path
from termsieve.corpora.corpus import CorpusUnavailableError

Content = TypeVar("Content")

RETRIES = 2
LONGEST_CAUSE = 100  # characters; the network's errors run to several lines
# What the readers raise on a file that is cut short, garbled or of another kind.
_DAMAGE = (ValueError, EOFError, OSError, zlib.error, tarfile.TarError, zipfile.BadZipFile)


def data_folder() -> Path:
    """The folder that `TERMSIEVE_DATA` names, or else the user's cache folder."""
    return Path(os.environ.get("TERMSIEVE_DATA") or pooch.os_cache("termsieve")).expanduser()


class Download(NamedTuple):
    """A corpus file: its name in the data folder, and the address that serves it, if any."""

    filename: str
    url: str | None = None

    @property
    def path(self) -> Path:
        """Where the file is, or will be."""
        return data_folder() / self.filename

    def is_at_hand(self) -> bool:
        """Whether the file is on disk."""
        return self.path.is_file()

    def read(self, reader: Callable[[Path], Content]) -> Content:
        """What `reader` makes of the file. A download is kept only once it has been read."""
        if not self.is_at_hand():
            return self._download(reader)
        try:
            return reader(self.path)
        except PermissionError:
            raise
        except _DAMAGE as error:
            origin = f" from {self.url}" if self.url else ""
            raise ValueError(
                f"{self.path} is damaged or is another file ({_cause(error)}). "
                f"Delete it and fetch it again{origin}."
            ) from error

    def _download(self, reader: Callable[[Path], Content]) -> Content:
        place = f"save it as {self.path}, or set TERMSIEVE_DATA to the folder that holds it"
        if self.url is None:
            raise CorpusUnavailableError(
                f"{self.filename} is missing, and no address serves it. "
                f"If you have a copy, {place}."
            )
        try:
            with atomic_path(self.path) as scratch:
                pooch.Pooch(
                    scratch.parent,
                    base_url="",
                    registry={scratch.name: None},
                    urls={scratch.name: self.url},
                    retry_if_failed=RETRIES,
                ).fetch(scratch.name, progressbar=True)
                return reader(scratch)
        except _DAMAGE as error:
            raise CorpusUnavailableError(
                f"{self.filename} is missing, and the download failed ({_cause(error)}). "
                f"Get it from {self.url} and {place}."
            ) from error


def read_tar(path: Path) -> dict[PurePosixPath, bytes]:
    """The files of a tar archive, which a server's gzip encoding may have left uncompressed."""
    with tarfile.open(path) as archive:
        opened = ((member.name, archive.extractfile(member)) for member in archive)
        files = {PurePosixPath(name): file.read() for name, file in opened if file}
        archive.fileobj.read()  # type: ignore[union-attr, call-arg]  # on to gzip's checksum
    return files


def _cause(error: Exception) -> str:
    return shorten(f"{type(error).__name__}: {error}", LONGEST_CAUSE, placeholder=" …")
