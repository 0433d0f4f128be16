"""The text options as a command line or a notebook parameter spells them."""

import re
from collections.abc import Sequence
from pathlib import Path

from termsieve.corpora.files.lines import read_lines
from termsieve.text.counter import TermCounter, tally_for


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
