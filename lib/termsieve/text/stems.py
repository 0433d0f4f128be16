"""From a text to its words, and from a word to its term: stop words go, the rest are stemmed."""

import unicodedata
from collections import deque
from collections.abc import Callable, Collection
from functools import cache, lru_cache

import regex
import Stemmer
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from termsieve._options import option, require_one_of
from termsieve.text.words import (
    WORDS_AND_SYMBOLS,
    WordSequence,
    compile_pattern,
    find_words,
    fold,
    matches,
    typed_letters_apart,
    without_html,
    words_of,
)

StopWords = str | Collection[str] | None

# Snowball's languages that the Stopwords ISO collection covers, with their codes there.
_CODES = {
    **{"arabic": "ar", "armenian": "hy", "basque": "eu", "catalan": "ca", "czech": "cs"},
    **{"danish": "da", "dutch": "nl", "esperanto": "eo", "estonian": "et", "finnish": "fi"},
    **{"french": "fr", "german": "de", "greek": "el", "hindi": "hi", "hungarian": "hu"},
    **{"indonesian": "id", "irish": "ga", "italian": "it", "lithuanian": "lt", "norwegian": "no"},
    **{"persian": "fa", "polish": "pl", "portuguese": "pt", "romanian": "ro", "russian": "ru"},
    **{"sesotho": "st", "spanish": "es", "swedish": "sv", "turkish": "tr"},
}
LANGUAGES = sorted(["english", *_CODES])

# Longer runs of letters are sequences or noise.
LONGEST_STEMMED_WORD = 100
REMEMBERED_STEMS = 2**18

_LETTERS = regex.compile(r"[\p{L}\p{M}]+")
_PIECE = regex.compile(r"[\p{L}\p{M}\p{Default_Ignorable_Code_Point}]+|\d+|\S")


class Analyser:
    """The steps before counting, with the settings of `TermCounter`, which it checks."""

    def __init__(
        self,
        stop_words: StopWords,
        stemmer: str | None,
        token_pattern: str | None = None,
        extra_stop_words: Collection[str] | None = None,
        strip_html: bool = False,
        symbols: bool = False,
        as_typed: bool = True,
    ) -> None:
        for name, switch in (("strip_html", strip_html), ("symbols", symbols)):
            if switch not in (True, False):
                raise ValueError(f"{name} must be True or False, not {switch!r:.40}.")
        self._stem = _stem_function(stemmer)
        is_ours = symbols and token_pattern is None
        self.token_pattern = WORDS_AND_SYMBOLS if is_ours else token_pattern
        self._pattern = compile_pattern(self.token_pattern)
        self._has_own_pattern = self.token_pattern not in (None, WORDS_AND_SYMBOLS)
        self._pieces = _PIECE
        if self._has_own_pattern:
            self._pieces = regex.compile(token_pattern, regex.IGNORECASE)
        self._in_piece: dict[str, list[tuple[str, str]]] = {}
        self._as_typed = as_typed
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
        is_one_run = _LETTERS.fullmatch(entry) or (entry.isdecimal() and not self._has_own_pattern)
        if self._pattern is None or (is_one_run and not self._has_own_pattern):
            return words_of(entry) or [fold(entry)]
        # A pattern for single letters must not turn a list of words into the whole alphabet.
        if is_one_run:
            return [fold(entry)]
        return matches(self._pattern, entry) or [fold(entry)]

    def stems_in(self, typed: str) -> list[str]:
        """The stems of a few words, in order."""
        return [
            stem
            for found in self._pieces.finditer(typed)
            for _, stem in self._analysed(found[self._pieces.groups] or "")
        ]

    def quotes(self, text: str, terms: list[str]) -> list[str]:
        """For each of these terms, the words that first give it, as they stand in the text."""
        text = without_html(text) if self._strip_html else text
        quoted, group = dict(zip(terms, terms, strict=True)), self._pieces.groups
        missing = set(terms)
        recent: deque[tuple[str, int]] = deque(maxlen=max(t.count(" ") for t in terms) + 1)
        for found in self._pieces.finditer(text):
            piece = found[group] or ""
            for word, stem in self._analysed(piece):
                start, end = found.span(group)
                if word != piece and not word.isascii() and word in piece:  # an unspaced script
                    start += piece.index(word)
                    end = start + len(word)
                recent.appendleft((stem, start))
                term = ""
                for earlier, first in recent:
                    term = f"{earlier} {term}" if term else earlier
                    if term in missing:
                        missing.remove(term)
                        quoted[term] = " ".join(text[first:end].split())
            if not missing:
                break
        return list(quoted.values())

    def _analysed(self, piece: str) -> list[tuple[str, str]]:
        """The words of a piece of raw text that are not stopped, each with its stem."""
        if piece not in self._in_piece:
            cased = self._cased(piece)
            if self._pattern is None:
                words = words_of(cased)
            else:
                words = [fold(cased)] if self._has_own_pattern else matches(self._pattern, cased)
            self._in_piece[piece] = [(word, stem) for word in words if (stem := self.term_of(word))]
        return self._in_piece[piece]

    def _cased(self, text: str) -> str:
        """In Turkish the small letter of I is ı. That of İ is i, as `fold` has it anyway."""
        text = text if self._as_typed or text.isascii() else typed_letters_apart(text)
        return unicodedata.normalize("NFC", text).replace("I", "ı") if self._turkish else text


@cache
def porter_stemmer() -> Callable[[str], str]:
    """NLTK's, which is slow to import and to run: so it comes on first use, and keeps its stems."""
    from nltk.stem.porter import PorterStemmer

    return lru_cache(REMEMBERED_STEMS)(PorterStemmer().stem)


def _stem_function(stemmer: str | None) -> Callable[[str], str]:
    require_one_of("stemmer", stemmer, [None, *Stemmer.algorithms()])
    if stemmer is None:
        return str
    if stemmer == "porter":
        return porter_stemmer()
    # Not shared, because a Snowball stemmer must stay in one thread.
    return Stemmer.Stemmer(stemmer, 0).stemWord


def listed_words(
    stop_words: StopWords, extra_stop_words: Collection[str] | None = None
) -> set[str]:
    """The entries of both options, as they are written."""
    if extra_stop_words is not None and not _is_list(extra_stop_words):
        raise ValueError(
            f"{option('extra_stop_words')} takes a list of words, not {extra_stop_words!r:.60}."
        )
    extra = () if extra_stop_words is None else extra_stop_words
    return {*_base_list(stop_words), *extra}


def _base_list(stop_words: StopWords) -> Collection[str]:
    if stop_words is None:
        return ()
    if _is_list(stop_words):
        return stop_words
    if not isinstance(stop_words, str) or stop_words not in LANGUAGES:
        raise ValueError(
            f"{option('stop_words')} takes None, a list of words or a language, not "
            f"{stop_words!r:.60}. The languages are: {', '.join(LANGUAGES)}."
        )
    if stop_words == "english":
        return ENGLISH_STOP_WORDS
    import stopwordsiso  # reads the lists of all its languages

    return stopwordsiso.stopwords(_CODES[stop_words])


def _is_list(words: object) -> bool:
    if isinstance(words, str) or not isinstance(words, Collection):
        return False
    return all(isinstance(word, str) for word in words)
