"""A counter's settings as JSON, in saved selections and saved models alike."""

import warnings
from importlib.metadata import version
from typing import Any

import numpy as np

from termsieve.text.counter import TermCounter, analyser, tally_for
from termsieve.text.stop_lists import listed_words
from termsieve.text.words import fold


def counter_to_json(counter: TermCounter) -> dict[str, Any]:
    """Plain values, from which `counter_from_json` makes a counter that counts alike."""
    settings = {
        "stemmer": counter.stemmer,
        "ngram_range": [int(length) for length in counter.ngram_range],
        "min_df": np.asarray(counter.min_df).item(),
        "max_df": np.asarray(counter.max_df).item(),
        "token_pattern": counter.token_pattern,
        "strip_html": bool(counter.strip_html),
        # Spelt out, because the list behind a language's name is not ours to keep fixed.
        "stop_words": sorted(analyser(counter).stopped),
    }
    if counter.stemmer not in (None, "porter"):
        settings["pystemmer"] = version("pystemmer")
    return settings


def counter_from_json(settings: dict[str, Any]) -> TermCounter:
    """An unfitted counter. Bad settings raise KeyError, TypeError or ValueError at once."""
    counter = TermCounter(
        stop_words=None,
        stemmer=settings["stemmer"],
        ngram_range=tuple(settings["ngram_range"]),
        min_df=settings["min_df"],
        token_pattern=settings["token_pattern"],
        max_df=settings.get("max_df", 1.0),
        strip_html=settings.get("strip_html", False),
    )
    tally_for(counter)
    # The first files could list "isn't", which stopped nothing, beside the term "isn".
    cut, entries = analyser(counter).cut, listed_words(settings["stop_words"])
    counter.stop_words = sorted(entry for entry in entries if cut(entry) == [fold(entry)])
    _warn_of_another_stemmer(counter.stemmer, settings.get("pystemmer"))
    return counter


def _warn_of_another_stemmer(stemmer: str | None, saved_under: str | None) -> None:
    if saved_under is None and stemmer == "turkish":
        warnings.warn(
            "These terms were chosen when termsieve still lowered the Turkish I to i, not ı. "
            "Words with a capital I may no longer match them; select them again.",
            stacklevel=3,
        )
    if saved_under is None:
        return
    installed = version("pystemmer")
    if str(saved_under).split(".")[:2] != installed.split(".")[:2]:
        warnings.warn(
            f"These terms were stemmed by PyStemmer {saved_under}, and {installed} is installed. "
            f"Its {stemmer} stems may differ, and then match nothing. Install "
            f"pystemmer=={saved_under}, or select the terms again.",
            stacklevel=3,
        )
