"""The terms that a model may choose from: counted, checked for suspects, banned or required."""

import warnings
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import clone

from termsieve._estimators import fit_seeded
from termsieve._options import option
from termsieve.classifier.inputs import Recipe, column_names
from termsieve.classifier.suspects import FEW_GROUPS, suspects_in_groups, suspects_in_text
from termsieve.comparison import (
    Counted,
    group_numbers,
)
from termsieve.corpora import Corpus
from termsieve.filters import document_frequency
from termsieve.text import Analyser, analyser, fold


@dataclass(frozen=True)
class Candidates:
    """The terms that a model may choose from, as the columns of a counted corpus."""

    counted: Counted  # its labels are the categories' numbers
    terms: pd.DataFrame  # a row a column: term, readable, suspect, documents
    required: np.ndarray  # columns
    banned: pd.DataFrame
    dropped: pd.DataFrame | None  # the suspects that were left out, commonest first

    @classmethod
    def of(cls, given: Corpus, recipe: Recipe) -> Self:
        """Count the terms, find the suspect ones, and leave out those that are not wanted."""
        counted = Counted.of(given, recipe.counter)
        terms = _described(counted, given)
        steps = None if counted.fitted is None else analyser(counted.fitted)
        banned, required = _banned(recipe.ban, terms, steps), _required(recipe, terms, steps)
        if (both := terms["readable"][banned & required]).size:
            raise ValueError(f"The term {both.iloc[0]!r:.40} is both banned and required.")
        # All suspects go at once, or others of their kind would take the freed places.
        dropped = (terms["suspect"] != "").to_numpy() & ~required & bool(recipe.drop_suspects)
        if not (kept := ~(banned | dropped)).any():
            culprit = option("drop_suspects" if dropped.any() else "ban")
            raise ValueError(f"Every term is suspect or banned, so {culprit} leaves none.")
        corpus = replace(
            counted.corpus,
            name="the corpus",
            counts=counted.corpus.counts if kept.all() else counted.corpus.counts[:, kept],
            terms=None,
            labels=given.membership.argmax(axis=1) if given.y.ndim == 1 else given.y,
            categories=np.arange(len(given.categories)),
        )
        commonest = terms[dropped].sort_values("documents", ascending=False, kind="stable")
        return cls(
            replace(counted, corpus=corpus),
            terms[kept].reset_index(drop=True),
            np.flatnonzero(required[kept]),
            terms[banned],
            commonest if recipe.drop_suspects else None,
        )

    def vocabulary(self, rows: Any = slice(None)) -> np.ndarray:
        """The columns within the counter's bounds of frequency in these rows, and the required."""
        return np.union1d(self.counted.vocabulary(rows), self.required)


def ranked(selector: Any, k: int, counts: Any, y: Any, first: np.ndarray, seed: int) -> Any:
    """The selector fitted for k terms, with the columns `first` at the head of its ranking."""
    fitted = fit_seeded(clone(selector).set_params(k=min(k, counts.shape[1])), counts, y, seed)
    fitted.ranking_ = fitted.ranking_[np.argsort(~np.isin(fitted.ranking_, first), stable=True)]
    return fitted


def _described(counted: Counted, given: Corpus) -> pd.DataFrame:
    counts, fitted = counted.corpus.counts, counted.fitted
    names = column_names(counted.corpus.terms, counts.shape[1])
    if fitted is None:
        readable, suspect = names, np.full(len(names), "", dtype=object)
    else:
        readable, suspect = fitted.readable_terms_, suspects_in_text(given.X, counts, fitted)
    if given.groups is not None:
        in_groups = suspects_in_groups(counts, given.membership, group_numbers(given))
        suspect[in_groups & (suspect == "")] = FEW_GROUPS
    terms = pd.DataFrame({"term": names, "readable": readable, "suspect": suspect}, dtype=object)
    return terms.assign(documents=document_frequency(counts))


def _meant(entry: str, terms: pd.DataFrame, steps: Analyser | None) -> list[str]:
    """The terms of the corpus that a word or a phrase stands for, as a person would type it."""
    known = set(terms["term"])
    if steps is None:
        return [entry] if entry in known else []
    typed, stems = " ".join(fold(entry).split()), steps.stems_in(entry)
    shown = terms["term"][terms["readable"] == typed].tolist()
    # Without one of its words, a phrase would be another term.
    is_whole = len(stems) >= len(typed.split())
    for term in [*shown, *[" ".join(stems)] * is_whole, typed]:
        if term in known:
            return [term]
    if " " in typed:
        return []
    # What is typed as one word may be several, as e-mail and E401 are. Its signs are not meant.
    parts = [stem for stem in stems if any(map(str.isalnum, stem))]
    return parts if known.issuperset(parts) and not typed.isdecimal() else []


def _banned(entries: list[str], terms: pd.DataFrame, steps: Analyser | None) -> np.ndarray:
    """For each term, whether it is banned, or is a longer phrase that holds a banned one."""
    banned = np.zeros(len(terms), bool)
    for entry in entries:
        meant = _meant(entry, terms, steps)
        if steps is None:
            found = terms["term"].isin(meant).to_numpy()
        else:
            # With n-grams alone, a word is no term of its own, but still a part of some.
            stems = steps.stems_in(entry)
            parts = meant or [" ".join(stems)] * (len(stems) >= len(entry.split()))
            found = np.array(
                [any(f" {part} " in f" {term} " for part in parts) for term in terms["term"]]
            )
        if not found.any():
            warnings.warn(f"Nothing to ban: {_no_term(entry)}", stacklevel=5)
        banned |= found
    return banned


def _required(recipe: Recipe, terms: pd.DataFrame, steps: Analyser | None) -> np.ndarray:
    required: set[str] = set()
    for entry in recipe.require:
        if not (meant := _meant(entry, terms, steps)):
            raise ValueError(f"The model cannot learn a required term: {_no_term(entry)}")
        required.update(meant)
    if len(required) > (most := recipe.k or max(recipe.sizes or [len(terms)])):
        raise ValueError(f"{len(required):,} terms are required, but the model may keep {most:,}.")
    return terms["term"].isin(required).to_numpy()


def _no_term(entry: str) -> str:
    why = "no training document holds it, or it is a stop word"
    if (n_words := len(entry.split())) > 1:
        why += f", or the terms are not phrases of {n_words} words (see the n-grams)"
    return f"{entry!r:.60} is no term of the corpus. Either {why}."
