"""From a text to its words, and from a word to its term: stop words go, the rest are stemmed."""

import unicodedata
from collections.abc import Callable, Collection

import regex
import Stemmer

from termsieve.text.markup import without_html
from termsieve.text.porter import porter_stem
from termsieve.text.stop_lists import StopWords, listed_words
from termsieve.text.words import WordSequence, compile_pattern, find_words, fold, words_of

# Longer runs of letters are sequences or noise.
LONGEST_STEMMED_WORD = 100

_LETTERS = regex.compile(r"[\p{L}\p{M}]+")


class Analyser:
    """The steps before counting, with the settings of `TermCounter`, which it checks."""

    def __init__(
        self,
        stop_words: StopWords,
        stemmer: str | None,
        token_pattern: str | None = None,
        extra_stop_words: Collection[str] | None = None,
        strip_html: bool = False,
    ) -> None:
        if strip_html not in (True, False):
            raise ValueError(f"strip_html must be True or False, not {strip_html!r:.40}.")
        self._stem = _stem_function(stemmer)
        self._pattern = compile_pattern(token_pattern)
        self._strip_html = strip_html
        self._turkish = stemmer == "turkish"
        entries = listed_words(stop_words, extra_stop_words)
        self.stopped = frozenset(word for entry in entries for word in self.cut(entry))

    def prepare(self, text: str) -> str:
        """The text in which words are looked for."""
        return self._cased(without_html(text) if self._strip_html else text)

    def find_words(self, texts: list[str]) -> WordSequence:
        """The words of a batch of texts."""
        return find_words(list(map(self.prepare, texts)), self._pattern)

    def term_of(self, word: str) -> str:
        """A word's stem, or "" if it is a stop word."""
        return "" if word in self.stopped else self.stem(word)

    def stem(self, word: str) -> str:
        """A word's stem."""
        return word if len(word) > LONGEST_STEMMED_WORD else self._stem(word) or word

    def cut(self, entry: str) -> list[str]:
        """The words that an entry of a stop list would give in a text: "isn't" gives "isn"."""
        entry = self._cased(entry)
        if entry.isascii() and entry.isalpha():
            return [entry.lower()]
        if self._pattern is None:
            return words_of(entry) or [fold(entry)]
        # A pattern for single letters must not turn a list of words into the whole alphabet.
        if _LETTERS.fullmatch(entry):
            return [fold(entry)]
        return [*filter(None, self._pattern.findall(fold(entry)))] or [fold(entry)]

    def _cased(self, text: str) -> str:
        """In Turkish the small letter of I is ı. That of İ is i, as `fold` has it anyway."""
        return unicodedata.normalize("NFC", text).replace("I", "ı") if self._turkish else text


def _stem_function(stemmer: str | None) -> Callable[[str], str]:
    if stemmer is None:
        return str
    if stemmer == "porter":
        return porter_stem
    if stemmer not in (names := Stemmer.algorithms()):
        raise ValueError(f"Unknown stemmer {stemmer!r}. Choose None or one of: {', '.join(names)}.")
    # Not shared, because a Snowball stemmer must stay in one thread.
    return Stemmer.Stemmer(stemmer, 0).stemWord
