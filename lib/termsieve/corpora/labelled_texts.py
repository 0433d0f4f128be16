"""From labelled texts to counts of words, and from those to terms once the options are chosen."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from termsieve.corpora.corpus import Corpus
from termsieve.text import StopWords, conflate, count_words


def text_corpus(name: str, documents: pd.DataFrame, source: str) -> Corpus:
    """From a table of `text`, `categories` (a list each) and `split`; labels are a 0/1 matrix."""
    categories = sorted(set().union(*documents["categories"]))
    labels = [[category in held for category in categories] for held in documents["categories"]]
    return Corpus(
        name=name,
        counts=None,
        labels=np.array(labels, np.int8),
        categories=np.array(categories),
        terms=None,
        split=documents["split"].to_numpy(dtype=str),
        source=source,
        texts=documents["text"].to_numpy(dtype=object),
    )


def within(corpus: Corpus, categories: Collection[str]) -> Corpus:
    """The documents that are in any of `categories`, with their other labels dropped."""
    kept = np.isin(corpus.categories, list(categories))
    names = np.array(corpus.categories[kept].tolist())
    narrowed = replace(corpus, labels=corpus.labels[:, kept], categories=names)
    return narrowed.rows(np.flatnonzero(narrowed.labels.any(axis=1)))


def as_words(corpus: Corpus) -> Corpus:
    """The texts replaced by the counts of all their words."""
    counts, words = count_words(corpus.X)
    return replace(corpus, counts=counts, terms=words, texts=None)


def as_terms(corpus: Corpus, stop_words: StopWords, stemmer: str | None) -> Corpus:
    """Counts of words become counts of terms. The vocabulary is the training documents' alone."""
    seen = np.flatnonzero(corpus.train.counts.sum(axis=0))
    words = np.asarray(corpus.terms)[seen]
    counts, terms = conflate(corpus.counts[:, seen], words, stop_words, stemmer)
    return replace(corpus, counts=counts, terms=terms)
