"""Ohsumed: medical abstracts of 1991, in Joachims' split."""

import gzip
import io
import tarfile
import zlib
from pathlib import PurePosixPath

import pandas as pd

from termsieve.corpora.corpus import Corpus
from termsieve.corpora.download import fetch
from termsieve.corpora.labelled_texts import WordCounts, within
from termsieve.text.stems import StopWords

ARCHIVE = "ohsumed-first-20000-docs.tar.gz"
URL = f"http://disi.unitn.it/moschitti/corpora/{ARCHIVE}"
SOURCE = (
    "Ohsumed (Joachims' split, the ten categories of Nam and Ho). Collected from MEDLINE by "
    "William Hersh and colleagues; labelled by the National Library of Medicine's indexers. "
    "For research use."
)
CATEGORIES = ("C01", "C04", "C06", "C08", "C10", "C12", "C14", "C20", "C21", "C23")
_SPLITS = {"training": "train", "test": "test"}


def load(*, stop_words: StopWords = "english", stemmer: str | None = "porter") -> Corpus:
    """The abstracts in the paper's ten categories, with a 0/1 label matrix."""
    words = WordCounts.of(within(read_texts(), CATEGORIES))
    return words.corpus("ohsumed", SOURCE, stop_words, stemmer)


def read_texts() -> pd.DataFrame:
    """Every abstract once, in all 23 categories: `id`, `text`, `categories` and `split`."""
    path = fetch(ARCHIVE, URL)
    texts: dict[tuple[str, str], str] = {}
    categories: dict[tuple[str, str], list[str]] = {}
    try:
        # Unpacked whole, because tarfile stops reading before gzip's checksum.
        unpacked = io.BytesIO(gzip.decompress(path.read_bytes()))
        with tarfile.open(fileobj=unpacked, mode="r:") as archive:
            for member in archive:
                match PurePosixPath(member.name).parts, archive.extractfile(member):
                    case (*_, part, category, name), file if (
                        file and part in _SPLITS and name.isdigit()
                    ):
                        # An abstract lies in the folder of each of its categories.
                        key = (_SPLITS[part], name)
                        texts[key] = file.read().decode("latin-1")
                        categories.setdefault(key, []).append(category)
    except (tarfile.TarError, EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise ValueError(f"{path} is damaged ({error}). Replace it from {URL}.") from error
    if not texts:
        raise ValueError(f"{path} holds no training/ or test/ folders. Replace it from {URL}.")
    keys = sorted(texts, key=lambda key: (key[0] == "test", key[1]))
    rows = [(key[1], texts[key], sorted(categories[key]), key[0]) for key in keys]
    return pd.DataFrame(rows, columns=["id", "text", "categories", "split"])
