"""Nam and Ho's experiment as arguments of `compare`, under each of two readings.

The literal reading follows the paper's text. The reconstruction makes the open choices so as to
fit the printed tables. `docs/readings-nam.md` lists both.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from termsieve.book.verdicts import AS_WRITTEN, READINGS
from termsieve.comparison import Protocol
from termsieve.corpora import Corpus, load_corpus, smart_stop_words
from termsieve.filters import MDLSelector

CORPORA = ("reuters", "ohsumed")
SIZES = (20, 60, 100, 200, *range(400, 2001, 200))
BASELINES = ("CHI", "IG", "CMFS", "OCFS")
PROPOSED = ("FCFS", "ExFCFS")
METHODS = (*BASELINES, *PROPOSED)
PROTOCOL = Protocol(copies=True, weights="all", macro="harmonic")
# Table 3's count of test documents in Ohsumed's largest category.
PRINTED_C23 = 777
STOP_LISTS = ("english", "smart", "none")


def literal_methods(merge: str = "mean") -> dict[str, Any]:
    """The six filters. The paper fixes the merges of OCFS and ExFCFS; the others get `merge`."""
    merges = dict.fromkeys(METHODS, merge) | {"OCFS": "mean", "ExFCFS": "max"}
    return {method: f"{method.lower()} ({merges[method]})" for method in METHODS}


def reconstructed_methods() -> dict[str, Any]:
    """CHI and IG as Weka computes them, and the maximum for the two other open merges."""
    return literal_methods("max") | {"CHI": MDLSelector("chi"), "IG": MDLSelector("ig")}


def under(reading: str, corpus: Corpus, merge: str = "mean") -> tuple[Corpus, dict[str, Any]]:
    """The corpus and the six methods of a reading. Only the literal one takes a `merge`."""
    if reading not in READINGS:
        raise ValueError(f"Unknown reading {reading!r}. Choose from {READINGS}.")
    if reading == AS_WRITTEN:
        return corpus, literal_methods(merge)
    return in_order_of_appearance(with_c23_cut(corpus)), reconstructed_methods()


def with_stop_list(corpus: Corpus, stop_list: str | None) -> Corpus:
    """A corpus of `load_corpus`, counted with one of the `STOP_LISTS` in place of "english"."""
    if stop_list not in (*STOP_LISTS, None):
        raise ValueError(f"Unknown stop list {stop_list!r}. Choose from {STOP_LISTS}.")
    if stop_list == "english":
        return corpus
    return load_corpus(corpus.name, stop_words=smart_stop_words() if stop_list == "smart" else None)


def with_c23_cut(corpus: Corpus, n_test: int = PRINTED_C23, seed: int = 0) -> Corpus:
    """Only `n_test` random test documents stay in C23. Those left in no category are dropped."""
    if "C23" not in corpus.categories:
        return corpus
    labels, column = corpus.labels.copy(), corpus.categories.tolist().index("C23")
    members = np.flatnonzero(labels[:, column].astype(bool) & (corpus.split == "test"))
    labels[np.random.RandomState(seed).permutation(members)[n_test:], column] = 0
    return replace(corpus, labels=labels).rows(labels.sum(axis=1) > 0)


def in_order_of_appearance(corpus: Corpus) -> Corpus:
    """The columns in the order of each term's first training document, which decides ties."""
    first_document = (corpus.train.counts > 0).argmax(axis=0)
    order = np.argsort(first_document, stable=True)
    terms = None if corpus.terms is None else corpus.terms[order]
    return replace(corpus, counts=corpus.counts[:, order].sorted_indices(), terms=terms)
