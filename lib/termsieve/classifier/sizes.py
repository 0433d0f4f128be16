"""Cross-validate the model at several sizes, and choose how many terms it keeps."""

import sys
import warnings
from bisect import bisect
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.model_selection import PredefinedSplit
from tqdm import tqdm

from termsieve.classifier.assessment import totals_of
from termsieve.classifier.candidates import Candidates, ranked
from termsieve.classifier.inputs import Recipe
from termsieve.classifier.linear import LabelCount, LinearModel, decide, label_count_of
from termsieve.comparison import Protocol, as_finished, compare
from termsieve.corpora import Corpus
from termsieve.measures import f1_of
from termsieve.text import TermCounter

ALL_TERMS = sys.maxsize  # as a size: no selection
SIZES = [2, 3, 5, *(step * 10**power for power in range(1, 5) for step in (1, 2, 3, 5))]
# The search starts here, since about half of a vocabulary is in one document only.
FIRST_SHARE = 1 / 3
# Documents × categories. In a small corpus further terms may be noise, so that one term for each
# category beats the sizes above it. There that size is tried first.
SMALL_CORPUS = 100_000
# Under 200 terms a file hardly shrinks, so a point of F1 would buy next to nothing. The search
# stops there, or at a term for every ten documents, unless it may lose more than a point.
FEW_ENOUGH, DOCUMENTS_A_TERM = 200, 10
# With fewer terms than categories, some category is known only by what its documents lack.
A_TERM_A_CATEGORY_UP_TO = 10
# A given k is shown among its neighbours.
AROUND_K = (0.05, 0.1, 0.25, 0.5, 1, 2)


@dataclass(frozen=True)
class Choice:
    """A number of terms, with its held-out F1 and those of other models, all in percent."""

    k: int
    candidates: int
    within: float | None  # None if k was given
    measure: str
    f1: float
    all_terms_f1: float
    pipeline_f1: float | None  # of scikit-learn's TF-IDF and LinearSVC; None if that finds no words
    commonest_f1: float  # of always answering the commonest category
    curve: pd.DataFrame  # k, f1, error
    folds: int
    grouped: bool

    @property
    def cost(self) -> float:
        """The points lost against all terms: the difference of the two figures as printed."""
        return round(round(self.all_terms_f1, 1) - round(self.f1, 1), 1)

    def in_words(self) -> str:
        """The choice, its F1 and its cost, beside the two baselines."""
        measure, terms = self.measure.replace("_f1", " F1"), _terms(self.k)
        result = f"{self.f1:.1f}%"
        if self.k < self.candidates:
            gap = f"{abs(self.cost):.1f} points {'below' if self.cost > 0 else 'above'}"
            result += (
                f", {gap if self.cost else 'the same as'} the {self.all_terms_f1:.1f}% of all "
                f"{_terms(self.candidates)}"
            )
        others = f"always answering the commonest category gets {self.commonest_f1:.1f}%"
        if self.pipeline_f1 is not None:
            others = (
                f"scikit-learn's TF-IDF with LinearSVC gets {self.pipeline_f1:.1f}%, and {others}"
            )
        result += f". On the same folds, {others}."
        if self.within is None:
            return f"With {terms}, as asked, the held-out {measure} is {result}"
        bar = f"within {self.within:g} {'point' if self.within == 1 else 'points'} of all terms"
        found = f"The smallest size tried that comes {bar} is {terms}."
        if self.k == self.candidates:
            found = f"No smaller size that was tried comes {bar}, so the model keeps all {terms}."
        elif round(self.all_terms_f1 - self.f1, 9) > self.within:
            found = f"No size that was tried comes {bar}, so the model keeps the largest, {terms}."
        return f"{found} Its held-out {measure} is {result}"


class HeldOut(NamedTuple):
    """What the model of the other folds says of each document."""

    margins: np.ndarray
    reasons: np.ndarray  # columns of the candidates, and then −1
    has_terms: np.ndarray


class Trials:
    """The held-out answers at each size that has been tried.

    The selector ranks the terms once in each fold, and every size takes the head of that ranking.
    """

    def __init__(self, candidates: Candidates, recipe: Recipe, fold_of: np.ndarray, bar: tqdm):
        self.candidates, self.recipe, self.fold_of, self._bar = candidates, recipe, fold_of, bar
        self.corpus = candidates.counted.corpus
        self.truth, self.label_count = self.corpus.membership, label_count_of(self.corpus.y)
        self.tests = [fold_of == fold for fold in range(fold_of.max() + 1)]
        self.held_out: dict[int, HeldOut] = {}
        self.totals: dict[int, np.ndarray] = {}  # by size: folds × 3 × categories
        self._rankings = [candidates.vocabulary(~test) for test in self.tests]
        self.largest = min(map(len, self._rankings))

    def rank(self, most: int) -> None:
        """Rank each fold's terms on its training rows, well enough for sizes up to `most`."""
        corpus, required = self.corpus, self.candidates.required
        jobs = (
            {
                "selector": self.recipe.selector(len(corpus.categories)),
                "k": most,
                "counts": corpus.counts[~test][:, columns],
                "y": corpus.y[~test],
                "first": np.searchsorted(columns, required),
                "seed": self.recipe.random_state,
            }
            for test, columns in zip(self.tests, self._rankings, strict=True)
        )
        own_code = callable(getattr(self.recipe.method, "criterion", None))
        orders = self._each_fold("ranking the terms", _ranking, jobs, own_code)
        self._rankings = [old[order] for old, order in zip(self._rankings, orders, strict=True)]

    def f1(self, size: int) -> float:
        """The held-out F1 at a size. Folds are pooled, since one may lack a rare category."""
        if size not in self.totals:
            self._try(size)
        return self.f1_of(self.totals[size].sum(axis=0))

    def f1_of(self, totals: np.ndarray) -> Any:
        """The recipe's measure, in percent."""
        return 100 * f1_of(totals, self.recipe.measure)

    def pipeline_f1(self, given: Corpus) -> float | None:
        """That of `TfidfVectorizer` and `LinearSVC` with their defaults, on the same folds."""
        self._announce("trying scikit-learn's pipeline", len(self.tests))
        corpus = replace(
            given, labels=self.corpus.y, categories=self.corpus.categories, groups=None
        )
        try:
            with warnings.catch_warnings(action="ignore"):  # training has warned of the same
                result = compare(
                    corpus,
                    "all",
                    [1],
                    "svm",
                    folds=PredefinedSplit(self.fold_of),
                    counter=TermCounter(stop_words=None, stemmer=None, token_pattern=r"\w\w+"),
                    protocol=Protocol(tfidf={}),
                    n_jobs=self.recipe.n_jobs,
                    cache=False,
                    progress=False,
                )
        except ValueError:  # it reads only words of two or more characters
            return None
        self._bar.update(len(self.tests))
        predicted = result.predictions("all", 1).to_numpy()
        chosen = predicted[:, None] == corpus.categories if predicted.ndim == 1 else predicted > 0
        return float(self.f1_of(totals_of(self.truth, chosen)))

    def _try(self, size: int) -> None:
        heads = (np.sort(ranking[:size]) for ranking in self._rankings)
        jobs = (
            {
                "label_count": self.label_count,
                "counts": self.corpus.counts[:, columns],
                "columns": columns,
                "truth": self.truth,
                "test": test,
            }
            for test, columns in zip(self.tests, heads, strict=True)
        )
        step = f"trying {'all terms' if size == ALL_TERMS else _terms(size)}"
        by_fold = self._each_fold(step, _held_out, jobs)
        places = np.argsort(np.argsort(self.fold_of, stable=True))
        found = HeldOut(*(np.concatenate(parts)[places] for parts in zip(*by_fold, strict=True)))
        chosen = decide(found.margins, self.label_count)
        self.held_out[size] = found
        self.totals[size] = np.array([totals_of(self.truth[t], chosen[t]) for t in self.tests])

    def _each_fold(
        self, step: str, function: Callable[..., Any], jobs: Iterable[Any], own_code: bool = False
    ) -> list[Any]:
        self._announce(step, len(self.tests))
        results = {}
        for fold, result in as_finished(function, enumerate(jobs), self.recipe.n_jobs, own_code):
            results[fold] = result
            self._bar.update()
        return [results[fold] for fold in sorted(results)]

    def _announce(self, step: str, n_jobs: int) -> None:
        """How many sizes the search needs shows only on the way, so the bar may grow."""
        self._bar.total = max(self._bar.total, self._bar.n + n_jobs + 1)
        self._bar.set_description(step)


def choose(trials: Trials, given: Corpus) -> tuple[Choice, HeldOut]:
    """The choice, and the held-out answers from which its F1 comes."""
    recipe, n_terms = trials.recipe, len(trials.candidates.vocabulary())
    k, sizes = recipe.k, recipe.sizes
    if sizes is None and k is not None:
        sizes = [max(round(share * min(k, n_terms)), 1) for share in AROUND_K]
    elif sizes is None:
        sizes = [
            size for size in SIZES if size >= min(len(given.categories), A_TERM_A_CATEGORY_UP_TO)
        ]
    # A size that some fold has too few terms for is the same as all terms.
    asked = sorted({*sizes, k or sizes[-1]})
    usable = [size for size in asked if len(trials.candidates.required) <= size <= trials.largest]
    if usable:
        trials.rank(usable[-1])
    pipeline_f1 = trials.pipeline_f1(given)

    def loss(size: int) -> float:
        return round(trials.f1(ALL_TERMS) - trials.f1(size), 9)

    if k is None and recipe.sizes is None:
        first = max(bisect(usable, FIRST_SHARE * trials.largest) - 1, 0)
        few = bisect(usable, len(given.categories) - 1)
        if few < first and trials.truth.size <= SMALL_CORPUS and loss(usable[few]) <= recipe.within:
            first = few
        enough = min(FEW_ENOUGH, len(trials.truth) / DOCUMENTS_A_TERM) * (recipe.within <= 1)
        lowest = min(max(bisect(usable, enough) - 1, 0), first)
        size = smallest_within(usable[lowest:], first - lowest, loss, recipe.within)
    else:
        passing = [size for size in usable if loss(size) <= recipe.within]
        size = k or min(passing, default=asked[-1])
        size = size if size in usable else ALL_TERMS
    all_terms_f1, kept = trials.f1(ALL_TERMS), min(k or size, n_terms)
    shown = {each: totals for each, totals in trials.totals.items() if each != ALL_TERMS}
    shown[kept] = trials.totals[size]
    curve = [
        (each, trials.f1_of(totals.sum(axis=0)), _jackknife(trials, totals))
        for each, totals in sorted(shown.items())
    ]
    commonest = np.zeros_like(trials.truth)
    commonest[:, trials.truth.sum(axis=0).argmax()] = True
    choice = Choice(
        k=kept,
        candidates=n_terms,
        within=recipe.within if k is None else None,
        measure=recipe.measure,
        f1=float(trials.f1(size)),
        all_terms_f1=float(all_terms_f1),
        pipeline_f1=pipeline_f1,
        commonest_f1=float(trials.f1_of(totals_of(trials.truth, commonest))),
        curve=pd.DataFrame(curve, columns=["k", "f1", "error"]),
        folds=len(trials.tests),
        grouped=given.groups is not None,
    )
    return choice, trials.held_out[size]


def smallest_within(sizes: list[int], first: int, loss: Callable[[int], float], most: float) -> int:
    """Search down from `sizes[first]`, and never below a size whose loss is above `most`.

    So a size that would pass only by luck is seldom tried. `ALL_TERMS` if none passes.
    """
    failing, passing, place, stride = -1, len(sizes), first, 2
    while passing - failing > 1:
        if (lost := loss(sizes[place])) > most:
            failing = place
        else:
            passing, stride = place, 2 if lost <= most / 2 else 1
        place = max(passing - stride, failing + 1)
    return [*sizes, ALL_TERMS][passing]


def _ranking(**arguments: Any) -> np.ndarray:
    return ranked(**arguments).ranking_


def _held_out(
    label_count: LabelCount, counts: Any, columns: np.ndarray, truth: np.ndarray, test: np.ndarray
) -> HeldOut:
    # A matrix of labels keeps a column for a category that the training rows lack.
    model = LinearModel(label_count).fit(counts[~test], sparse.csr_array(truth[~test]))
    vectors = model.vectors(counts[test])
    margins = model.margins(vectors)
    reasons = np.append(columns, -1)[model.reasons(vectors, decide(margins, label_count))]
    return HeldOut(margins.astype(np.float32), reasons, np.diff(vectors.indptr) > 0)


def _jackknife(trials: Trials, totals: np.ndarray) -> float:
    """The standard error, from the F1 without each fold in turn."""
    return float(np.sqrt((len(totals) - 1) * trials.f1_of(totals.sum(axis=0) - totals).var()))


def _terms(count: int) -> str:
    return f"{count:,} {'term' if count == 1 else 'terms'}"
