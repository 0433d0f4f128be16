"""Cross-validate the model at several sizes, and choose how many terms it keeps."""

import sys
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.model_selection import PredefinedSplit

from termsieve.classifier.assessment import totals_of
from termsieve.classifier.inputs import Candidates, Recipe
from termsieve.classifier.linear import LinearModel, decide, deciding_terms, label_count_of
from termsieve.comparison import Comparison, Protocol, compare
from termsieve.measures import f1_of

ALL_TERMS = sys.maxsize  # as a size: no selection

# Tried one row after another, so that the costly sizes run only where they are needed.
STAGES = ([2, 3, 5, 10, 20, 30, 50], [100, 200], [300, 500], [1000, 2000], [3000, 5000], [10_000])
# With fewer terms than categories, some category is known only by what its documents lack.
A_TERM_A_CATEGORY_UP_TO = 10
# A given k is shown among its neighbours.
AROUND_K = (0.05, 0.1, 0.25, 0.5, 1, 2)


class Trials:
    """The held-out outcomes of each size that has been tried, fold by fold."""

    def __init__(self, candidates: Candidates, recipe: Recipe, fold_of: np.ndarray) -> None:
        self.candidates, self._recipe, self.fold_of = candidates, recipe, fold_of
        self.folds = range(fold_of.max() + 1)
        self.model = LinearModel(label_count_of(candidates.corpus.y))
        self.totals: dict[int, np.ndarray] = {}  # by size: folds × 3 × categories
        self._columns = {ALL_TERMS: [candidates.vocabulary(fold_of != f) for f in self.folds]}
        self.largest = min(map(len, self._columns[ALL_TERMS]))

    def run(self, sizes: list[int]) -> None:
        """Try these sizes, but for those that some fold has too few terms for."""
        if sizes := [k for k in sizes if k <= self.largest]:
            result = self._compare(self._recipe.method, sizes)
            for k in sizes:
                self._note(k, result, k)
        if ALL_TERMS not in self.totals:
            self._note(ALL_TERMS, self._compare("all", [1]), 1)

    def held_out(self, k: int) -> tuple[np.ndarray, np.ndarray]:
        """Each document's margins and deciding terms, from the model of the other folds."""
        corpus, names = self.candidates.corpus, self.candidates.terms["readable"].to_numpy()
        margins = np.zeros((len(self.fold_of), len(corpus.categories)))
        reasons = np.empty(len(self.fold_of), dtype=object)
        for fold, columns in enumerate(self._columns[k]):
            test, counts = self.fold_of == fold, corpus.counts[:, columns]
            # A matrix of labels keeps a column for a category that these rows lack.
            model = clone(self.model).fit(counts[~test], corpus.membership[~test])
            vectors = model.vectors(counts[test])
            margins[test] = model.margins(vectors)
            chosen = decide(margins[test], model.label_count)
            reasons[test] = deciding_terms(model, vectors, chosen, names[columns])
        return margins, reasons

    def _compare(self, method: Any, sizes: list[int]) -> Comparison:
        return compare(
            replace(self.candidates.corpus, groups=None),  # the folds are already dealt
            {"selector": method},
            sizes,
            self.model,
            folds=PredefinedSplit(self.fold_of),
            counter=self.candidates.counter,
            protocol=Protocol(weights="none"),
            cache=False,
            seed=self._recipe.random_state,
            n_jobs=self._recipe.n_jobs,
        )

    def _note(self, size: int, result: Comparison, k: int) -> None:
        corpus = self.candidates.corpus
        truth, predicted = corpus.membership, result.predictions("selector", k).to_numpy()
        chosen = predicted[:, None] == corpus.categories if predicted.ndim == 1 else predicted > 0
        rows = [self.fold_of == fold for fold in self.folds]
        self.totals[size] = np.array([totals_of(truth[test], chosen[test]) for test in rows])
        selections = (result.selected("selector", k, fold=fold) for fold in self.folds)
        self._columns[size] = [np.sort(terms.index) for terms in selections]


@dataclass(frozen=True)
class Choice:
    """A number of terms, with the held-out F1, in percent, that led to it."""

    k: int
    candidates: int
    within: float | None  # None if k was given
    measure: str
    f1: float  # allows for the choice of k
    all_terms_f1: float
    curve: pd.DataFrame  # k, f1, error
    folds: int
    grouped: bool

    def in_words(self) -> str:
        """The choice and its cost."""
        measure, terms = self.measure.replace("_f1", " F1"), _terms(self.k)
        at_k = self.curve.set_index("k")["f1"][self.k]
        gap = round(at_k, 1) - round(self.all_terms_f1, 1)
        cost = f"{abs(gap):.1f} points {'above' if gap > 0 else 'below'}" if gap else "the same as"
        result = f"{at_k:.1f}%, {cost} that of all {_terms(self.candidates)}"
        if self.k == self.candidates:
            result = f"{at_k:.1f}%"
        if self.within is None:
            return f"With {terms}, as asked, the held-out {measure} is {result}."
        bar = f"within {self.within:g} {'point' if self.within == 1 else 'points'} of all terms"
        found = f"The smallest size tried that comes {bar} is {terms}."
        if self.k == self.candidates:
            found = f"No smaller size that was tried comes {bar}, so the model keeps all {terms}."
        elif at_k < self.all_terms_f1 - self.within:
            found = f"No size that was tried comes {bar}, so the model keeps the largest, {terms}."
        check = "each fold is scored at the size that the other folds pick"
        caution = f"It is no lower if {check}."
        if round(self.f1, 1) < round(at_k, 1):
            caution = (
                f"A size that is picked for its score may have been lucky, so quote "
                f"{self.f1:.1f}%, which results if {check}."
            )
        return f"{found} Its held-out {measure} is {result}. {caution}"


def choose(trials: Trials, recipe: Recipe) -> tuple[Choice, int]:
    """The choice, and the size among the trials that stands for it."""
    k, within, sizes, measure = recipe.k, recipe.within, recipe.sizes, recipe.measure
    n_terms = len(trials.candidates.vocabulary())
    if k is None:
        fewest = min(len(trials.candidates.corpus.categories), A_TERM_A_CATEGORY_UP_TO)
        stages = [[each for each in stage if each >= fewest] for stage in STAGES]
        for stage in stages if sizes is None else [sizes]:
            trials.run(stage)
            size, *by_fold = _smallest_within(trials.totals, within, measure)
            if ALL_TERMS not in (size, *by_fold):
                break
        largest = ALL_TERMS if sizes is None or sizes[-1] not in trials.totals else sizes[-1]
        size, *by_fold = (min(each, largest) for each in (size, *by_fold))
    else:
        near = [max(round(share * min(k, n_terms)), 1) for share in AROUND_K]
        trials.run(sorted({k, *(near if sizes is None else sizes)}))
        size = k if k in trials.totals else ALL_TERMS
        by_fold = [size] * len(trials.folds)
    kept = min(k or size, n_terms)
    shown = {each: totals for each, totals in trials.totals.items() if each != ALL_TERMS}
    shown[kept] = trials.totals[size]
    curve = pd.DataFrame(
        (each, 100 * f1_of(totals.sum(axis=0), measure), _standard_error(totals, measure))
        for each, totals in sorted(shown.items())
    )
    cross_picked = sum(trials.totals[each][fold] for fold, each in enumerate(by_fold))
    choice = Choice(
        k=kept,
        candidates=n_terms,
        within=within if k is None else None,
        measure=measure,
        # The other folds may pick a larger size, whose F1 this model must not claim.
        f1=float(
            min(100 * f1_of(cross_picked, measure), 100 * f1_of(shown[kept].sum(axis=0), measure))
        ),
        all_terms_f1=float(100 * f1_of(trials.totals[ALL_TERMS].sum(axis=0), measure)),
        curve=curve.set_axis(["k", "f1", "error"], axis="columns"),
        folds=len(trials.folds),
        grouped=trials.candidates.given.groups is not None,
    )
    return choice, size


def _smallest_within(totals: dict[int, np.ndarray], within: float, measure: str) -> list[int]:
    """The size that all folds pick; then, for each fold, the size that the others pick.

    Folds are pooled, not averaged, because one alone may hold none of a rare category.
    """
    sizes = sorted(totals)
    by_fold = np.array([totals[size] for size in sizes])
    pooled = by_fold.sum(axis=1, keepdims=True)
    f1 = 100 * f1_of(np.concatenate([pooled, pooled - by_fold], axis=1), measure)
    return [sizes[first] for first in (f1 >= f1[-1] - within).argmax(axis=0)]


def _standard_error(totals: np.ndarray, measure: str) -> float:
    """The jackknife's, from the F1 without each fold in turn."""
    without_each = 100 * f1_of(totals.sum(axis=0) - totals, measure)
    return float(np.sqrt((len(totals) - 1) * without_each.var()))


def _terms(count: int) -> str:
    return f"{count:,} {'term' if count == 1 else 'terms'}"
