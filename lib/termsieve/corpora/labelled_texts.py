"""Corpora of labelled texts, kept as counts of words until stop words and stems are chosen."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from termsieve.corpora.corpus import Corpus
from termsieve.text import conflate, count_words
from termsieve.text.stems import StopWords


@dataclass(frozen=True)
class WordCounts:
    """Documents × words, with a 0/1 label matrix and the split."""

    counts: sparse.csr_array
    words: np.ndarray
    labels: np.ndarray
    categories: np.ndarray
    split: np.ndarray

    @classmethod
    def of(cls, documents: pd.DataFrame) -> Self:
        """Count a table with the columns `text`, `categories` (a list each) and `split`."""
        categories = sorted(set().union(*documents["categories"]))
        labels = [[name in held for name in categories] for held in documents["categories"]]
        counts, words = count_words(documents["text"])
        split = documents["split"].to_numpy(dtype=str)
        return cls(counts, words, np.array(labels, np.int8), np.array(categories), split)

    def corpus(self, name: str, source: str, stop_words: StopWords, stemmer: str | None) -> Corpus:
        """The corpus of terms. Its vocabulary is that of the training documents alone."""
        seen = np.flatnonzero(self.counts[self.split == "train"].sum(axis=0))
        counts, terms = conflate(self.counts[:, seen], self.words[seen], stop_words, stemmer)
        return Corpus(name, counts, self.labels, self.categories, terms, self.split, source)


def within(documents: pd.DataFrame, categories: Collection[str]) -> pd.DataFrame:
    """The documents that are in any of `categories`, with their other labels dropped."""
    kept = documents["categories"].map(lambda held: sorted(set(held) & set(categories)))
    return documents.assign(categories=kept)[kept.map(bool)].reset_index(drop=True)
