"""Cross-validate the model at several sizes, through `compare`."""

import sys
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.model_selection import PredefinedSplit

from termsieve.classifier.assessment import totals_of
from termsieve.classifier.candidates import Candidates
from termsieve.classifier.linear import LinearModel, decide, label_count_of
from termsieve.classifier.reasons import deciding_terms
from termsieve.classifier.recipe import Recipe
from termsieve.comparison import Comparison, Protocol, compare

ALL_TERMS = sys.maxsize  # as a size: no selection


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
            progress=sys.stderr.isatty(),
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
