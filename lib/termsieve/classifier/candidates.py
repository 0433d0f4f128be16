"""A training corpus as counts of the terms that a model may choose from."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import clone

from termsieve._options import option
from termsieve.classifier.suspects import FEW_GROUPS, suspects_in_groups, suspects_in_text
from termsieve.comparison import as_corpora, group_numbers
from termsieve.corpora import Corpus
from termsieve.corpora.files import CorpusFile
from termsieve.filters import as_counts
from termsieve.text import TermCounter, frequent_columns


def labelled(X: Any, y: Any, groups: Any = None) -> Corpus:
    """Documents with their labels, or a whole corpus in the place of both, as a `Corpus`."""
    if y is None and not isinstance(X, Corpus | CorpusFile | pd.DataFrame):
        raise ValueError("A classifier requires y to be passed, but the target y is None.")
    if isinstance(X, Corpus) and (X.split == "test").any():
        raise ValueError("This corpus has test documents. Train on its `train`, to keep them so.")
    if isinstance(X, str):
        raise ValueError("Expected a text for each document, not one str.")
    [corpus] = as_corpora({"The corpus": X if y is None else (X, y)}, None, groups).values()
    return corpus


@dataclass(frozen=True)
class Candidates:
    """Counts of every term, whatever its frequency, since each fold applies its own bounds."""

    corpus: Corpus  # with counts, and with the categories' numbers as labels
    given: Corpus
    counter: TermCounter
    terms: pd.DataFrame  # a row a column: term, readable, suspect, documents
    dropped: pd.DataFrame | None = None

    @classmethod
    def of(cls, given: Corpus, counter: TermCounter) -> Self:
        """Count the terms, and find the suspect ones."""
        if given.counts is None:
            fitted = clone(counter).set_params(min_df=1, max_df=1.0)
            counts = as_counts(fitted.fit_transform(given.X))
            names, readable = fitted.get_feature_names_out(), fitted.readable_terms_
            suspect = suspects_in_text(given.X, counts, fitted)
        else:
            counts = as_counts(given.counts)
            names = readable = column_names(given.terms, counts.shape[1])
            suspect = np.full(len(names), "", dtype=object)
        if given.groups is not None:
            in_groups = suspects_in_groups(counts, given.membership, group_numbers(given))
            suspect[in_groups & (suspect == "")] = FEW_GROUPS
        terms = pd.DataFrame(
            {"term": names, "readable": readable, "suspect": suspect}, dtype=object
        )
        terms["documents"] = np.bincount(counts.indices, minlength=len(names))
        numbered = replace(
            given,
            name="the corpus",
            counts=counts,
            texts=None,
            terms=None,
            labels=given.membership.argmax(axis=1) if given.y.ndim == 1 else given.y,
            categories=np.arange(len(given.categories)),
        )
        return cls(numbered, given, counter, terms)

    def without_suspects(self) -> Self:
        """All suspects go at once, or others of their kind would take the freed places."""
        kept = (self.terms["suspect"] == "").to_numpy()
        if not kept.any():
            raise ValueError(f"Every term is suspect, so {option('drop_suspects')} leaves none.")
        return replace(
            self,
            corpus=replace(self.corpus, counts=self.corpus.counts[:, kept]),
            terms=self.terms[kept].reset_index(drop=True),
            dropped=self.terms[~kept].sort_values("documents", ascending=False, kind="stable"),
        )

    def vocabulary(self, rows: Any = slice(None)) -> np.ndarray:
        """The columns within the counter's bounds of frequency in these rows."""
        return frequent_columns(self.corpus.counts[rows], self.counter.min_df, self.counter.max_df)


def column_names(names: Any, width: int) -> np.ndarray:
    """The names of a matrix's columns as texts; their numbers, if it has none."""
    texts = np.array(list(map(str, range(width) if names is None else names)), dtype=object)
    if len(set(texts)) < width:
        raise ValueError("Two columns of the counts have the same name.")
    return texts
