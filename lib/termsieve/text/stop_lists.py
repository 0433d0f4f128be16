"""The words that the options `stop_words` and `extra_stop_words` name."""

from collections.abc import Collection

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from termsieve._options import option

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
