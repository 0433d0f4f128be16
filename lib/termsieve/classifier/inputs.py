"""What training starts from: checked settings, the candidate terms, and the folds."""

import warnings
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd

from termsieve._options import option, require_one_of, require_whole
from termsieve.classifier.suspects import FEW_GROUPS, suspects_in_groups, suspects_in_text
from termsieve.comparison import (
    Counted,
    as_corpora,
    assign_folds,
    checked_sizes,
    group_numbers,
    named_selector,
    with_duplicates_grouped,
)
from termsieve.corpora import Corpus
from termsieve.corpora.files import CorpusFile
from termsieve.filters import SCORES
from termsieve.measures import USUAL_MEASURES
from termsieve.selection import require_ranking
from termsieve.text import TermCounter, frequent_columns, tally_for

FEWEST_FOR_WORKERS = 2_000


@dataclass(frozen=True)
class Recipe:
    """The parameters of `TermClassifier`, with a selector and a counter in the place of names."""

    k: int | None
    within: float
    method: Any
    counter: TermCounter
    drop_suspects: bool
    sizes: list[int] | None
    measure: str
    folds: int
    random_state: int
    n_jobs: int | None

    @classmethod
    def checked(cls, method: Any, counter: Any, sizes: Any, **others: Any) -> Self:
        """Refuse what cannot work."""
        if isinstance(method, str):
            method = selector_called(method)
        require_ranking(method)
        method.check_settings()
        counter = TermCounter() if counter is None else counter
        if not isinstance(counter, TermCounter):
            raise ValueError(f"counter must be a TermCounter, not {counter!r:.60}.")
        tally_for(counter)
        sizes = None if sizes is None else checked_sizes(sizes)
        recipe = cls(method=method, counter=counter, sizes=sizes, **others)
        if recipe.k is not None:
            require_whole("k", recipe.k, 1)
        require_whole("The number of folds", recipe.folds, 2)
        require_whole("The seed", recipe.random_state, 0)
        if not isinstance(recipe.within, Real) or not 0 <= others["within"] <= 100:
            raise ValueError(
                f"{option('within')} takes points of F1, from 0 to 100, not {recipe.within!r}."
            )
        require_one_of("measure", recipe.measure, USUAL_MEASURES)
        return recipe


def selector_called(name: str, merge: str | None = None) -> Any:
    """The selector of that name. A filter gets its stronger merge, unless one is given."""
    if merge is None and name in SCORES:
        merge = SCORES[name].stronger_merge
    return named_selector(name, 1, merge)


def workers_for(corpus: Corpus, n_jobs: int) -> int:
    """One for a small corpus, on which starting a worker takes longer than its work."""
    return n_jobs if len(corpus.y) >= FEWEST_FOR_WORKERS else 1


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
        counted = Counted.of(given, counter)
        counts, fitted = counted.corpus.counts, counted.fitted
        if fitted is not None:
            names, readable = fitted.get_feature_names_out(), fitted.readable_terms_
            suspect = suspects_in_text(given.X, counts, fitted)
        else:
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


def deal(corpus: Corpus, folds: int, seed: int) -> np.ndarray:
    """The fold of each document. Groups stay together, and so do copies wherever they can."""
    with_copies = with_duplicates_grouped(corpus)
    may_join = corpus.groups is None or not _swallows_groups(with_copies, corpus, folds)
    if may_join and (fold_of := _usable_folds(with_copies, folds, seed)) is not None:
        return fold_of
    if (fold_of := _usable_folds(corpus, folds, seed)) is not None:
        warnings.warn(
            "So many documents are copies that they cannot be kept in one fold each. The model is "
            "tested on copies of what it has seen, so its F1 and its confidence are too high.",
            stacklevel=2,
        )
        return fold_of
    needed = "documents" if corpus.groups is None else f"groups of {option('groups')}"
    raise ValueError(
        "A model is judged and calibrated on held-out documents, which takes two categories with "
        f"at least two {needed} each."
    )


def _swallows_groups(with_copies: Corpus, corpus: Corpus, folds: int) -> bool:
    """Whether shared texts, such as "Thanks", join the groups into one too large for a fold."""
    joined, before = (np.bincount(group_numbers(one)).max() for one in (with_copies, corpus))
    return joined > 2 * max(before, len(corpus.split) / folds)


def _usable_folds(corpus: Corpus, folds: int, seed: int) -> np.ndarray | None:
    """None if no fold could test what the others teach."""
    group_of = group_numbers(corpus)
    if not group_of.any():
        return None
    grouped = replace(corpus, groups=group_of)
    fold_of = assign_folds(grouped, min(folds, int(group_of.max()) + 1), seed)
    fold_of = np.unique(fold_of, return_inverse=True)[1]  # a fold may have stayed empty
    members = corpus.membership
    parts = [members[fold_of == fold] for fold in range(fold_of.max() + 1)]
    folds_with = np.sum([part.any(axis=0) for part in parts], axis=0)
    folds_without = np.sum([~part.all(axis=0) for part in parts], axis=0)
    testable = ((folds_with > 1) & (folds_without > 1)).sum()
    return fold_of if testable >= (2 if corpus.y.ndim == 1 else 1) else None
