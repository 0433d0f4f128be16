"""From a word to its term: stop words go, and the rest are stemmed."""

from collections.abc import Callable, Collection
from functools import cache, lru_cache

import Stemmer
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from termsieve.text.words import fold

StopWords = str | Collection[str] | None

# Longer runs of letters are sequences or noise, and can exhaust the Porter stemmer's stack.
LONGEST_STEMMED_WORD = 100


def stop_list(stop_words: StopWords) -> frozenset[str]:
    """The words that an option `stop_words` names, spelt as the words of a text are."""
    if stop_words is None:
        return frozenset()
    if isinstance(stop_words, str):
        if stop_words == "english":
            return ENGLISH_STOP_WORDS
    elif isinstance(stop_words, Collection) and all(isinstance(word, str) for word in stop_words):
        return frozenset(map(fold, stop_words))
    raise ValueError(
        f'stop_words must be "english", None or a list of words, not {stop_words!r:.60}.'
    )


def term_maker(stop_words: StopWords, stemmer: str | None) -> Callable[[str], str]:
    """A function from a word to its stem, or to "" if it is a stop word."""
    stopped = stop_list(stop_words)
    names = sorted({"porter", *Stemmer.algorithms()})
    if stemmer is None:
        stem: Callable[[str], str] = str
    elif stemmer == "porter":
        stem = porter()
    elif stemmer in names:
        # Not shared, because a Snowball stemmer must stay in one thread.
        stem = Stemmer.Stemmer(stemmer, 0).stemWord
    else:
        raise ValueError(f"Unknown stemmer {stemmer!r}. Choose None or one of: {', '.join(names)}.")

    def term_of(word: str) -> str:
        if word in stopped:
            return ""
        return word if len(word) > LONGEST_STEMMED_WORD else stem(word) or word

    return term_of


@cache
def porter() -> Callable[[str], str]:
    """NLTK's Porter stemmer, with a memory that the folds of a cross-validation share."""
    from nltk.stem.porter import PorterStemmer  # slow to import

    return lru_cache(maxsize=2**17)(PorterStemmer().stem)
