"""The papers' preprocessing, as a scikit-learn transformer."""

from collections.abc import Iterable
from typing import Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from termsieve.text.stems import StopWords
from termsieve.text.tally import Tally, in_columns, stacked
from termsieve.text.words import batches


class TermCounter(TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """Turn texts into a sparse documents × terms matrix of counts.

    Parameters
    ----------
    stop_words : "english" (scikit-learn's list), None, or a list of words. They are dropped
        before stemming and before n-grams are formed.
    stemmer : "porter" (NLTK's), None, or a Snowball language such as "german" or "tamil".
    ngram_range : the fewest and the most consecutive stems in a term.
    min_df : keep the terms in at least this many documents; a float is a share of them.
    token_pattern : a regular expression for a word, matched on the lower-cased text. By default a
        word is a run of two or more letters of any script, with their combining marks: on ASCII,
        ``[a-z]{2,}``. Scripts without spaces (Chinese, Japanese, Thai, Lao, Khmer, Burmese) give
        overlapping pairs of characters.

    Attributes
    ----------
    vocabulary_ : each term's column. The terms are sorted.
    readable_terms_ : for each column, the term with each stem as its most frequent word.
    """

    def __init__(
        self,
        *,
        stop_words: StopWords = "english",
        stemmer: str | None = "porter",
        ngram_range: tuple[int, int] = (1, 1),
        min_df: float = 1,
        token_pattern: str | None = None,
    ) -> None:
        self.stop_words = stop_words
        self.stemmer = stemmer
        self.ngram_range = ngram_range
        self.min_df = min_df
        self.token_pattern = token_pattern

    def fit(self, X: Iterable[str], y: object = None) -> Self:
        """Learn the vocabulary. `X` is read once, and no text or count is kept."""
        tally = tally_for(self)
        for batch in batches(X):
            tally.add(batch)
        self._learn(tally)
        return self

    def fit_transform(self, X: Iterable[str], y: object = None) -> sparse.csr_array:
        """Learn the vocabulary and count its terms, in one reading of `X`."""
        tally = tally_for(self)
        parts = [tally.add(batch) for batch in batches(X)]
        columns = self._learn(tally)
        for place, part in enumerate(parts):
            parts[place] = in_columns(part, columns, len(tally.terms))
        return stacked(parts, len(columns))

    def transform(self, X: Iterable[str]) -> sparse.csr_array:
        """Count the terms of the vocabulary; other words are left out."""
        check_is_fitted(self)
        return count_terms(self, X, self.vocabulary_)

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        """The term of each column."""
        check_is_fitted(self)
        return np.array(list(self.vocabulary_), dtype=object)

    def _learn(self, tally: Tally) -> np.ndarray:
        """Take the vocabulary from a finished tally, and return its columns there."""
        vocabulary = tally.vocabulary()
        terms = vocabulary.terms(self.min_df)
        self.vocabulary_ = {term: column for column, term in enumerate(terms)}
        self.readable_terms_ = vocabulary.readable(terms)
        return tally.terms.numbers(terms)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        return tags


def tally_for(counter: TermCounter, columns: dict[str, int] | None = None) -> Tally:
    """An empty tally with the counter's settings."""
    options = (counter.stop_words, counter.stemmer, counter.ngram_range, counter.min_df)
    return Tally(*options, counter.token_pattern, columns)


def count_terms(
    counter: TermCounter, texts: Iterable[str], columns: dict[str, int]
) -> sparse.csr_array:
    """Count the terms of `columns` alone, with the counter's settings."""
    tally = tally_for(counter, columns)
    return stacked([tally.add(batch) for batch in batches(texts)], len(columns))
