"""Find a corpus file on disk, or download it."""

import os
from pathlib import Path

import pooch

from termsieve.corpora.corpus import CorpusUnavailableError


def data_folder() -> Path:
    """The folder that `TERMSIEVE_DATA` names, or else the user's cache folder."""
    return Path(os.environ.get("TERMSIEVE_DATA") or pooch.os_cache("termsieve")).expanduser()


def fetch(filename: str, url: str | None) -> Path:
    """The path of a corpus file. One that is already there is used as it is."""
    path = data_folder() / filename
    if path.is_file():
        return path
    place = f"save it as {path}, or set TERMSIEVE_DATA to the folder that holds it"
    if url is None:
        raise CorpusUnavailableError(
            f"{filename} is missing, and no address serves it. If you have a copy, {place}."
        )
    try:
        pooch.retrieve(url, known_hash=None, fname=filename, path=path.parent, progressbar=True)
    except OSError as error:
        raise CorpusUnavailableError(
            f"{filename} is missing, and the download failed ({type(error).__name__}). "
            f"Get it from {url} and {place}."
        ) from error
    return path
