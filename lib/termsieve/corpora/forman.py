"""Forman's collection: 19 corpora of stem counts, with one label a document and no split."""

import zipfile
from functools import partial
from pathlib import Path, PurePosixPath

import numpy as np

from termsieve.corpora.corpus import Corpus, CorpusUnavailableError
from termsieve.corpora.download import Download

ARCHIVE = Download(
    "19MclassTextWc.zip", "https://prdownloads.sourceforge.net/weka/19MclassTextWc.zip"
)
SOURCE = (
    "{name} of George Forman's collection (JMLR 3, 2003); counted by Han and Karypis (2000) "
    "from TREC, OHSUMED and other collections, whose labels it keeps."
)
NAMES = (
    *("fbis", "la1s", "la2s", "new3s", "oh0", "oh5", "oh10", "oh15", "ohscal", "re0", "re1"),
    *("tr11", "tr12", "tr21", "tr23", "tr31", "tr41", "tr45", "wap"),
)


def is_at_hand(name: str) -> bool:
    """Whether the archive is on disk and holds this corpus."""
    return ARCHIVE.is_at_hand() and name in ARCHIVE.read(_members)


def load(name: str) -> Corpus:
    """One corpus of the collection; all of its documents are "train"."""
    members = ARCHIVE.read(_members)
    if name not in members:
        raise CorpusUnavailableError(
            f"{ARCHIVE.path} holds no {name}.wc.arff. Get the whole archive from {ARCHIVE.url}."
        )
    return ARCHIVE.read(partial(_read_member, name, members[name]))


def _members(path: Path) -> dict[str, str]:
    """The place of each corpus in the archive, whatever folder it lies in."""
    with zipfile.ZipFile(path) as archive:
        by_file = {PurePosixPath(member).name: member for member in archive.namelist()}
    members = {name: by_file[f"{name}.wc.arff"] for name in NAMES if f"{name}.wc.arff" in by_file}
    if not members:
        raise ValueError("it holds none of Forman's corpora")
    return members


def _read_member(name: str, member: str, path: Path) -> Corpus:
    from termsieve.corpora.files.arff import read_arff_counts  # no other corpus needs the readers

    with zipfile.ZipFile(path) as archive, archive.open(member) as file:
        counts, labels, terms = read_arff_counts(file, encoding="latin-1")
    split = np.full(len(labels), "train")
    return Corpus(name, counts, labels, np.unique(labels), terms, split, SOURCE.format(name=name))
