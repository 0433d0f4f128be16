"""How sure a difference is: intervals over one corpus's documents, and tests over corpora."""

from collections.abc import Iterator
from functools import cached_property
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse, stats

from termsieve.comparison.cases import Case
from termsieve.comparison.folds import group_numbers
from termsieve.comparison.splits import Split
from termsieve.measures import USUAL_MEASURES, category_f1_of, f1_of, macro_of

BY_CATEGORY = "category_f1"
# Differences below this are rounding error, and must not break a tie.
_DECIMALS = 9


class Bootstrap:
    """One set of resamples of the documents, so that all methods face the same ones.

    A document is drawn whole: its copies, one for each of its categories, stay together.
    """

    def __init__(self, n_documents: int, n_resamples: int = 1000, seed: int = 0) -> None:
        # The legacy generator's stream is frozen, so stored intervals hold on any NumPy.
        generator = np.random.RandomState(seed)
        self._times_drawn = np.ones((n_documents, 1 + n_resamples))
        for resample in range(1, 1 + n_resamples):
            drawn = generator.randint(n_documents, size=n_documents)
            self._times_drawn[:, resample] = np.bincount(drawn, minlength=n_documents)

    def totals(self, outcomes: np.ndarray | sparse.csr_array) -> np.ndarray:
        """Sum per-document outcomes: over the real test set in row 0, then over each resample."""
        by_document = sparse.csr_array(outcomes.reshape(outcomes.shape[0], -1), dtype=np.float64)
        return (by_document.T @ self._times_drawn).T.reshape(-1, *outcomes.shape[1:])


def estimate(values: np.ndarray) -> tuple[float, float, float]:
    """A value and its 95% percentile interval, from a measure of `Bootstrap.totals`.

    For a paired comparison, pass the difference of two methods' measures.
    """
    low, high = np.percentile(values[1:], [2.5, 97.5])
    return float(values[0]), float(low), float(high)


class HeldOut:
    """The cases of one corpus, by (method, classifier, k, fold)."""

    def __init__(self, splits: list[Split], cases: dict[tuple, Case], seed: int) -> None:
        self.cases, self._seed = cases, seed
        # Not the splits themselves, whose matrices are no longer needed.
        self.corpus, self._protocol = splits[0].counted.corpus, splits[0].protocol
        self.one_label = self._protocol.copies or self.corpus.y.ndim == 1
        self.test_rows = [split.test_rows for split in splits]
        membership = sparse.csr_array(self.corpus.membership, dtype=np.int64)
        self._members = [membership[rows] for rows in self.test_rows]

    def rows(self) -> Iterator[dict[str, Any]]:
        """The rows of the table of scores."""
        for (method, classifier, k, fold), case in self.cases.items():
            totals = self._outcomes(case, fold).sum(axis=0).reshape(3, -1)
            yield {
                "method": method,
                "classifier": classifier,
                "k": k,
                "fold": fold,
                **{measure: float(self._measure(totals, measure)) for measure in USUAL_MEASURES},
                "seconds": case.seconds,
                "training_seconds": case.training_seconds,
                "terms": len(case.columns),
            }

    def folds_of(self, method: str, classifier: str, k: int) -> list[Case]:
        """One case for each fold."""
        keys = [(method, classifier, k, fold) for fold in range(len(self.test_rows))]
        if not all(key in self.cases for key in keys):
            raise ValueError(f"There is no result for {method!r} with {classifier!r} at k = {k}.")
        return [self.cases[key] for key in keys]

    def resampled(self, method: str, classifier: str, k: int, measure: str) -> np.ndarray:
        """The mean over the folds: on the test documents in row 0, then on each resample."""
        by_fold = []
        for fold, case in enumerate(self.folds_of(method, classifier, k)):
            by_group, bootstrap = self._resampling[fold]
            totals = bootstrap.totals(by_group @ self._outcomes(case, fold))
            by_fold.append(self._measure(totals.reshape(len(totals), 3, -1), measure))
        return np.mean(by_fold, axis=0)

    @cached_property
    def _resampling(self) -> list[tuple[sparse.csr_array, Bootstrap]]:
        """Documents of one group are not independent, so they are drawn together."""
        group_of, parts = group_numbers(self.corpus), []
        for fold, rows in enumerate(self.test_rows):
            groups = np.unique(group_of[rows], return_inverse=True)[1]
            by_group = sparse.csr_array((np.ones(len(rows)), (groups, np.arange(len(rows)))))
            parts.append((by_group, Bootstrap(by_group.shape[0], seed=self._seed + fold)))
        return parts

    def _outcomes(self, case: Case, fold: int) -> sparse.csr_array:
        """For each document: its hits, its predictions and its memberships, side by side."""
        members, claims = self._members[fold], case.predicted
        hits = members.multiply(claims)
        if self._protocol.copies:  # the copies are alike, and get the same prediction each
            claims = claims.multiply(members.sum(axis=1)[:, None])
        return sparse.hstack([hits, claims, members], format="csr")

    def _measure(self, totals: np.ndarray, measure: str) -> np.ndarray:
        if measure == BY_CATEGORY:
            return 100 * category_f1_of(totals)
        if measure == "macro_f1" and self._protocol.macro == "harmonic":
            return 100 * macro_of(totals)
        return 100 * f1_of(totals, measure, skip_absent=self.one_label)


def stability(selections: list[np.ndarray], n_terms: int) -> dict[str, float]:
    """Over all pairs of selections, the mean of Jaccard's index and of Kuncheva's (2007).

    Kuncheva's index is the overlap beyond that of two random choices: 0 by chance, 1 if equal.
    """
    jaccard, kuncheva = [], []
    for first, second in combinations(selections, 2):
        shared = len(np.intersect1d(first, second))
        either = len(first) + len(second) - shared
        by_chance = len(first) * len(second) / n_terms
        room = (len(first) + len(second)) / 2 - by_chance
        jaccard.append(shared / either if either else 1.0)
        kuncheva.append((shared - by_chance) / room if room else 1.0)
    return {"jaccard": float(np.mean(jaccard)), "kuncheva": float(np.mean(kuncheva))}


class Friedman(NamedTuple):
    """Friedman's χ² with the correction for ties, and the chance of one as large among equals."""

    statistic: float
    p_value: float


def average_ranks(results: pd.DataFrame) -> pd.Series:
    """Each method's mean place, best first. Tied methods share their places."""
    places = results.round(_DECIMALS).rank(axis="columns", ascending=False)
    return places.mean().sort_values(kind="stable").rename("average rank")


def friedman(results: pd.DataFrame) -> Friedman:
    """Whether the methods' ranks differ at all."""
    _require(results, "Friedman's test", methods=3)
    rounded = results.round(_DECIMALS)
    if (rounded.nunique(axis="columns") == 1).all():
        return Friedman(0.0, 1.0)
    return Friedman(*map(float, stats.friedmanchisquare(*rounded.to_numpy().T)))


def wilcoxon(results: pd.DataFrame, reference: str | None = None) -> pd.DataFrame:
    """Signed-rank tests of every pair, or of every method against one, with Holm's correction."""
    from statsmodels.stats.multitest import multipletests

    _require(results, "Wilcoxon's test", methods=2)
    pairs = list(combinations(results.columns, 2))
    if reference is not None:
        pairs = [(method, reference) for method in results.columns.drop(reference)]
    rows = []
    for method, other in pairs:
        leads = (results[method] - results[other]).round(_DECIMALS)
        # As in Demšar, the ranks of the ties are split between the two sides.
        test = stats.wilcoxon(leads, zero_method="zsplit") if leads.any() else (np.nan, 1.0)
        rows.append((method, other, leads.mean(), (leads > 0).sum(), (leads < 0).sum(), *test))
    columns = ["method", "other", "lead", "wins", "losses", "statistic", "p_value"]
    table = pd.DataFrame(rows, columns=columns)
    return table.assign(p_holm=multipletests(table["p_value"], method="holm")[1])


def _require(results: pd.DataFrame, test: str, methods: int) -> None:
    if len(results) < 2 or results.shape[1] < methods:
        raise ValueError(
            f"{test} needs at least 2 corpora and {methods} methods, but there are {len(results)} "
            f"and {results.shape[1]}. On one corpus, use the paired `intervals`."
        )
