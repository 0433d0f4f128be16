"""Porter's stemmer (Program 14(3), 1980), with the amendments that NLTK applies by default.

It gives NLTK's stems, as the tests check, without the cost of importing that package.
"""

import re
from functools import lru_cache

_IRREGULAR = {
    **{word: word for word in ("sky", "news", "howe", "proceed", "exceed", "succeed")},
    **{noun + end: noun for noun in ("inning", "outing", "canning") for end in ("", "s")},
    **{"skies": "sky", "dying": "die", "lying": "lie", "tying": "tie"},
}
_DOUBLE_SUFFIXES = {
    **{"ational": "ate", "ation": "ate", "ator": "ate", "tional": "tion", "enci": "ence"},
    **{"anci": "ance", "izer": "ize", "ization": "ize", "bli": "ble", "biliti": "ble"},
    **{"entli": "ent", "eli": "e", "ousli": "ous", "ousness": "ous", "alism": "al"},
    **{"aliti": "al", "iveness": "ive", "iviti": "ive", "fulness": "ful", "fulli": "ful"},
}
_SUFFIXES = {
    **{"icate": "ic", "iciti": "ic", "ical": "ic", "alize": "al"},
    **{"ative": "", "ful": "", "ness": ""},
}
# A search finds the leftmost match, which is the longest suffix.
_DOUBLE_SUFFIX = re.compile(rf"(?:{'|'.join(_DOUBLE_SUFFIXES)})\Z")
_SUFFIX = re.compile(rf"(?:{'|'.join(_SUFFIXES)})\Z")
_LAST_SUFFIX = re.compile(
    r"(?:al|[ae]nce|er|ic|[ai]ble|ant|ement|ment|ent|(?<=[st])ion|ous?|ism|ate|iti|ive|ize)\Z"
)


@lru_cache(maxsize=2**17)  # the folds of a cross-validation meet the same words
def porter_stem(word: str) -> str:
    """The stem of an English word."""
    word = word.lower()
    if word in _IRREGULAR or len(word) <= 2:
        return _IRREGULAR.get(word, word)
    word = _without_tense(_singular(word))
    if word.endswith("y") and len(word) > 2 and _shape(word)[-2] == "c":
        word = word[:-1] + "i"
    word = _shortened(_without_double_suffix(word), _SUFFIX, _SUFFIXES)
    if (suffix := _LAST_SUFFIX.search(word)) and _measure(word[: suffix.start()]) > 1:
        word = word[: suffix.start()]
    if word.endswith("e") and _measure(word[:-1]) > 0 and not _is_short(word[:-1]):
        word = word[:-1]
    return word[:-1] if word.endswith("ll") and _measure(word) > 1 else word


def _singular(word: str) -> str:
    if word.endswith("sses") or (word.endswith("ies") and len(word) != len("ties")):
        return word[:-2]
    return word if word.endswith("ss") else word.removesuffix("s")


def _without_tense(word: str) -> str:
    if word.endswith("ied"):
        return word[:-1] if len(word) == len("tied") else word[:-2]
    if word.endswith("eed"):
        return word[:-1] if _measure(word[:-3]) else word
    stem = word[:-2] if word.endswith("ed") else word.removesuffix("ing")
    if stem == word or "v" not in _shape(stem):
        return word
    if stem[-2:] == 2 * stem[-1] and _shape(stem)[-1] == "c":
        return stem if stem[-1] in "lsz" else stem[:-1]
    return stem + "e" if stem.endswith(("at", "bl", "iz")) or _is_short(stem) else stem


def _without_double_suffix(word: str) -> str:
    if word.endswith("alli") and _measure(word[:-4]):
        word = word[:-2]
    if word.endswith("logi") and _measure(word[:-3]):
        return word[:-1]
    return _shortened(word, _DOUBLE_SUFFIX, _DOUBLE_SUFFIXES)


def _shortened(word: str, pattern: re.Pattern[str], replacements: dict[str, str]) -> str:
    suffix = pattern.search(word)
    if suffix and _measure(word[: suffix.start()]):
        return word[: suffix.start()] + replacements[suffix[0]]
    return word


def _shape(word: str) -> str:
    """A v for each vowel and a c for each consonant. After a consonant, y is a vowel."""
    shape = ""
    for letter in word:
        shape += "v" if letter in "aeiou" or (letter == "y" and shape[-1:] == "c") else "c"
    return shape


def _measure(stem: str) -> int:
    """Porter's m: how often a consonant follows a vowel."""
    return _shape(stem).count("vc")


def _is_short(stem: str) -> bool:
    """One closed syllable, as in "hop", which takes an e."""
    shape = _shape(stem)
    closed = shape == "vc" or (shape.endswith("cvc") and stem[-1] not in "wxy")
    return closed and shape.count("vc") == 1
