"""Ohsumed: medical abstracts of 1991, in Joachims' split."""

from pathlib import Path

import pandas as pd

from termsieve.corpora.corpus import Corpus
from termsieve.corpora.download import Download, read_tar
from termsieve.corpora.labelled_texts import as_terms, as_words, text_corpus, within
from termsieve.text import StopWords

ARCHIVE = Download(
    "ohsumed-first-20000-docs.tar.gz",
    "http://disi.unitn.it/moschitti/corpora/ohsumed-first-20000-docs.tar.gz",
)
SOURCE = (
    "Ohsumed (Joachims' split, {categories}). Collected from MEDLINE by "
    "William Hersh and colleagues; labelled by the National Library of Medicine's indexers. "
    "For research use."
)
CATEGORIES = ("C01", "C04", "C06", "C08", "C10", "C12", "C14", "C20", "C21", "C23")
_SPLITS = {"training": "train", "test": "test"}


def load(
    *, stop_words: StopWords = "english", stemmer: str | None = "porter", as_text: bool = False
) -> Corpus:
    """The abstracts in the paper's ten categories, with a 0/1 label matrix."""
    source = SOURCE.format(categories="the ten categories of Nam and Ho")
    corpus = within(text_corpus("ohsumed", read_texts(), source), CATEGORIES)
    return corpus if as_text else as_terms(as_words(corpus), stop_words, stemmer)


def load_all(
    *, stop_words: StopWords = "english", stemmer: str | None = "porter", as_text: bool = False
) -> Corpus:
    """The abstracts in all 23 categories, with a 0/1 label matrix."""
    corpus = text_corpus("ohsumed-23", read_texts(), SOURCE.format(categories="all 23 categories"))
    return corpus if as_text else as_terms(as_words(corpus), stop_words, stemmer)


def read_texts() -> pd.DataFrame:
    """Every abstract once, in all 23 categories: `id`, `text`, `categories` and `split`."""
    return ARCHIVE.read(_read_abstracts)


def _read_abstracts(path: Path) -> pd.DataFrame:
    texts: dict[tuple[str, str], str] = {}
    categories: dict[tuple[str, str], list[str]] = {}
    for member, content in read_tar(path).items():
        match member.parts:
            case (*_, part, category, name) if part in _SPLITS and name.isdigit():
                # An abstract lies in the folder of each of its categories.
                key = (_SPLITS[part], name)
                texts[key] = content.decode("latin-1")
                categories.setdefault(key, []).append(category)
    if not texts:
        raise ValueError("it holds no training/ or test/ folders")
    keys = sorted(texts, key=lambda key: (key[0] == "test", key[1]))
    rows = [(key[1], texts[key], sorted(categories[key]), key[0]) for key in keys]
    return pd.DataFrame(rows, columns=["id", "text", "categories", "split"])
