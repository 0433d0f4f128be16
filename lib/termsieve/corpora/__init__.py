"""The named corpora."""

from typing import Any

from termsieve.corpora.corpus import Corpus, CorpusUnavailableError
from termsieve.corpora.download import data_folder
from termsieve.corpora.reuters import SAMPLE_FILE, read_sample, smart_stop_words
from termsieve.corpora.two_class import two_class_corpus

__all__ = ["Corpus", "CorpusUnavailableError", "is_at_hand", "load_corpus"]

BUNDLED = frozenset({"reuters", "reuters-90", "reuters-binary"})


def load_corpus(name: str, **options: Any) -> Corpus:
    """Load a named corpus, with its split into training and test documents.

    The three Reuters corpora come with the package. The others are read from the folder that
    `TERMSIEVE_DATA` names (default: the user's cache), and downloaded to it if need be.

    Parameters
    ----------
    name : str
        - "reuters" and "ohsumed": their ten largest categories, as in Nam and Ho's paper.
        - "reuters-90", "ohsumed-23" and "20newsgroups": all categories.
        - Forman's collection, which has no split: "fbis", "la1s", "la2s", "new3s", "oh0", "oh5",
          "oh10", "oh15", "ohscal", "re0", "re1", "tr11", "tr12", "tr21", "tr23", "tr31", "tr41",
          "tr45" and "wap".
        - With two classes: "farm-ads", "news20-binary" and "rcv1", as in Çatak's paper; the
          stand-ins "news20-rebuilt" and "rcv1-sample"; and "reuters-binary".
    **options
        The corpora of the first two lines take `stop_words` and `stemmer`, as `TermCounter` does.
        Ohsumed and "20newsgroups" take `as_text=True`, which gives `texts` in place of counts.
        Those with two classes take `train_rows`, the number of rows that train (default: 90%).

    Returns
    -------
    Corpus
        Reuters and Ohsumed have a 0/1 label matrix, and the others one label a document.

    Raises
    ------
    CorpusUnavailableError
        If the corpus is not on disk and cannot be downloaded.

    Examples
    --------
    >>> from termsieve import load_corpus
    >>> corpus = load_corpus("reuters")
    >>> corpus
    Corpus('reuters': 9,034 documents, 16,362 terms, 10 categories)
    >>> corpus.train.counts.shape, corpus.test.labels.shape
    ((6489, 16362), (2545, 10))
    """
    from termsieve.corpora.named import loader_of  # the loaders are slow to import

    return loader_of(name).load(**options)


def is_at_hand(name: str) -> bool:
    """Whether `load_corpus` would find a corpus without a download. It never uses the network.

    Parameters
    ----------
    name : str
        A name that `load_corpus` takes.

    Returns
    -------
    bool

    Examples
    --------
    >>> from termsieve.corpora import is_at_hand
    >>> is_at_hand("reuters-90")
    True
    """
    from termsieve.corpora.named import loader_of

    return loader_of(name).is_at_hand()
