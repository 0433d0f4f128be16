"""Farm-Ads: text ads from farming sites, and whether the site's owner accepted each."""

import gzip
import zipfile
from functools import partial
from pathlib import Path

import numpy as np
from scipy import sparse

from termsieve.corpora.corpus import Corpus
from termsieve.corpora.download import Download
from termsieve.corpora.two_class import read_svmlight, two_class_corpus

ARCHIVE = Download("farm+ads.zip", "https://archive.ics.uci.edu/static/public/218/farm+ads.zip")
VECTORS = Download("farm-ads-vect.gz")
TERMS = Download("farm-ads-terms.txt.gz")
SOURCE = (
    "Farm Ads, by Chris Mesterharm and Michael Pazzani; UCI Machine Learning Repository, CC BY 4.0"
)
FEATURES = 54_877


def is_at_hand() -> bool:
    """Whether the archive or its member is on disk."""
    return ARCHIVE.is_at_hand() or VECTORS.is_at_hand()


def load(train_rows: int | None = None) -> Corpus:
    """From UCI's archive, or from its member `farm-ads-vect` saved as `farm-ads-vect.gz`.

    Çatak's Table 1 has `train_rows=4000`.
    """
    if VECTORS.is_at_hand():
        matrix, labels = VECTORS.read(partial(read_svmlight, n_features=FEATURES))
        terms = TERMS.read(_read_terms) if TERMS.is_at_hand() else []
    else:
        matrix, labels, terms = ARCHIVE.read(_read_archive)
    named = np.array([term.decode("latin-1") for term in terms], dtype=object)
    return two_class_corpus(
        "farm-ads", matrix, labels, SOURCE, train_rows, named if len(named) == FEATURES else None
    )


def _read_terms(path: Path) -> list[bytes]:
    return gzip.decompress(path.read_bytes()).split()


def _read_archive(path: Path) -> tuple[sparse.csr_array, np.ndarray, list[bytes]]:
    with zipfile.ZipFile(path) as archive:
        if not {"farm-ads", "farm-ads-vect"} <= set(archive.namelist()):
            raise ValueError("it is not the Farm Ads archive")
        with archive.open("farm-ads-vect") as member:
            matrix, labels = read_svmlight(member, FEATURES)
        ads = archive.read("farm-ads").splitlines()
    # Columns are numbered in order of first appearance; each line opens with its label.
    return matrix, labels, list(dict.fromkeys(term for ad in ads for term in ad.split()[1:]))
