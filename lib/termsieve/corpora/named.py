"""The table of named corpora. A new one is a loader and a line here."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from termsieve.corpora import farm_ads, forman, news20, ohsumed, rcv1, reuters, reuters_binary
from termsieve.corpora.corpus import Corpus


class Loader(NamedTuple):
    """How to load a corpus, and how to tell that this needs no download."""

    load: Callable[..., Corpus]
    is_at_hand: Callable[[], bool] = lambda: True


LOADERS = {
    "reuters": Loader(reuters.load),
    "reuters-90": Loader(reuters.load_all),
    "reuters-binary": Loader(reuters_binary.load),
    "ohsumed": Loader(ohsumed.load, ohsumed.ARCHIVE.is_at_hand),
    "ohsumed-23": Loader(ohsumed.load_all, ohsumed.ARCHIVE.is_at_hand),
    "20newsgroups": Loader(news20.load, news20.POSTS.is_at_hand),
    "farm-ads": Loader(farm_ads.load, farm_ads.is_at_hand),
    "news20-binary": Loader(news20.load_binary, news20.BINARY.is_at_hand),
    "news20-rebuilt": Loader(news20.load_rebuilt, news20.POSTS.is_at_hand),
    "rcv1": Loader(rcv1.load, rcv1.is_at_hand),
    "rcv1-sample": Loader(rcv1.load_sample, rcv1.SAMPLE.is_at_hand),
    **{
        name: Loader(partial(forman.load, name), partial(forman.is_at_hand, name))
        for name in forman.NAMES
    },
}


def loader_of(name: str) -> Loader:
    """The loader of a named corpus."""
    if name not in LOADERS:
        raise ValueError(f"Unknown corpus {name!r}. Choose one of: {', '.join(LOADERS)}.")
    return LOADERS[name]
