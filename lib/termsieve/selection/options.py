"""The options as a command line or a notebook parameter spells them."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from termsieve.corpora.files.lines import read_lines
from termsieve.filters import FilterSelector
from termsieve.filters.scores import SCORES
from termsieve.text.counter import TermCounter, tally_for


def make_selector(method: str, k: int, merge: str | None = None) -> Any:
    """The selector that "greedy" or the name of a score stands for. Greedy has no merge."""
    if method in SCORES:
        return FilterSelector(method, k, merge)
    if method != "greedy":
        raise ValueError(f"Unknown score {method!r}. Choose greedy or one of: {', '.join(SCORES)}.")
    from termsieve.greedy import GreedySelector

    return GreedySelector(k)


def make_counter(
    stop_words: str | Sequence[str] | None = "english",
    stemmer: str | None = "porter",
    ngrams: str | int = 1,
    min_df: float = 1,
    token_pattern: str | None = None,
) -> TermCounter:
    """A checked `TermCounter`. "none" is None, and `stop_words` may be the path of a UTF-8 file."""
    lengths = re.fullmatch(r"(?:(\d+)[-,])?(\d+)", str(ngrams))
    if not lengths:
        raise ValueError(
            f"ngrams must be the most words, such as 2, or a range such as 2-3, not {ngrams!r}."
        )
    if isinstance(stop_words, str):
        stop_words = _stop_words(stop_words)
    counter = TermCounter(
        stop_words=stop_words,
        stemmer=None if str(stemmer).lower() == "none" else str(stemmer).lower(),
        ngram_range=(int(lengths[1] or 1), int(lengths[2])),
        min_df=min_df,
        token_pattern=token_pattern,
    )
    tally_for(counter)
    return counter


def as_list(value: object) -> list[str]:
    """The items of a list, or of one that `papermill -p` passed as text, such as "[10, 20]"."""
    return re.findall(r"[^\s,\[\]()'\"]+", str(value).lower())


def as_flag(value: object) -> bool | None:
    """True, False or None, from itself or from its name in any letter case."""
    flags = {"true": True, "false": False, "none": None}
    if str(value).lower() not in flags:
        raise ValueError(f"Expected true or false, not {value!r}.")
    return flags[str(value).lower()]


def _stop_words(name: str) -> str | list[str] | None:
    if name.lower() in ("english", "none"):
        return None if name.lower() == "none" else "english"
    if not Path(name).is_file():
        raise ValueError(
            f"The stop words must be english, none, or a file of words; there is no file {name!r}."
        )
    # Published lists mark their comments with # or, as Snowball's do, with |.
    lines = (re.split("[#|]", line)[0] for line in read_lines(Path(name), "utf-8"))
    return [word for line in lines for word in re.findall(r"[^\s,;]+", line)]
