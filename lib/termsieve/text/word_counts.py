"""Corpora stored as counts of words, so that stop words and stemming remain choices."""

from collections.abc import Iterable

import numpy as np
from scipy import sparse

from termsieve.text.counter import TermCounter
from termsieve.text.stems import Analyser
from termsieve.text.stop_lists import StopWords


def count_words(texts: Iterable[str]) -> tuple[sparse.csr_array, np.ndarray]:
    """Documents × words counts, and the sorted words (of dtype object)."""
    counter = TermCounter(stop_words=None, stemmer=None)
    return counter.fit_transform(texts), counter.get_feature_names_out()


def conflate(
    word_counts: sparse.csr_array,
    words: Iterable[str],
    stop_words: StopWords = "english",
    stemmer: str | None = "porter",
) -> tuple[sparse.csr_array, np.ndarray]:
    """Drop the stop words and add up the words of each stem, as `TermCounter` does on texts."""
    term_of = Analyser(stop_words, stemmer).term_of
    stems = np.array([term_of(str(word)) for word in words], dtype=object)
    if len(stems) != word_counts.shape[1]:
        raise ValueError(f"There are {len(stems):,} words for {word_counts.shape[1]:,} columns.")
    kept = np.flatnonzero(stems != "").astype(np.int32)
    terms, columns = np.unique(stems[kept], return_inverse=True)
    merge = sparse.csr_array(
        (np.ones(len(kept), np.int64), (kept, columns.astype(np.int32))),
        shape=(len(stems), len(terms)),
    )
    return (sparse.csr_array(word_counts) @ merge).sorted_indices(), terms
