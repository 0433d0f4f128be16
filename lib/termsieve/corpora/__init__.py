"""The named corpora."""

from importlib import import_module
from typing import Any

from termsieve.corpora.corpus import Corpus, CorpusUnavailableError

__all__ = ["Corpus", "CorpusUnavailableError", "load_corpus"]

_LOADERS = {
    "reuters": ("reuters", "load"),
    "reuters-binary": ("reuters_binary", "load"),
    "ohsumed": ("ohsumed", "load"),
    "farm-ads": ("farm_ads", "load"),
    "news20-binary": ("news20", "load_binary"),
    "news20-rebuilt": ("news20", "load_rebuilt"),
    "rcv1": ("rcv1", "load"),
    "rcv1-sample": ("rcv1", "load_sample"),
}
BUNDLED = frozenset({"reuters", "reuters-binary"})


def load_corpus(name: str, **options: Any) -> Corpus:
    """Load a named corpus, with its split into training and test documents.

    "reuters" and "reuters-binary" come with the package. "ohsumed", "farm-ads", "news20-binary",
    "rcv1" and the stand-ins "news20-rebuilt" and "rcv1-sample" are read from the folder that
    `TERMSIEVE_DATA` names (default: the user's cache), and downloaded to it if need be.
    "reuters" and "ohsumed" take the `stop_words` and `stemmer` options of `TermCounter`.
    """
    if name not in _LOADERS:
        raise ValueError(f"Unknown corpus {name!r}. Choose one of: {', '.join(_LOADERS)}.")
    module, function = _LOADERS[name]
    return getattr(import_module(f"termsieve.corpora.{module}"), function)(**options)
