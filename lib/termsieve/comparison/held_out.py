"""The predictions on one corpus, and the measures of them and of their resamples."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from termsieve.comparison.cases import Case
from termsieve.comparison.folds import group_numbers
from termsieve.comparison.intervals import Bootstrap
from termsieve.comparison.splits import Split
from termsieve.measures import category_f1_of, macro_of, mean_f1_of, micro_of

MEASURES = ("macro_f1", "micro_f1")
BY_CATEGORY = "category_f1"


class HeldOut:
    """The cases of one corpus, by (method, classifier, k, fold)."""

    def __init__(self, splits: list[Split], cases: dict[tuple, Case], seed: int) -> None:
        self.cases, self._seed = cases, seed
        # Not the splits themselves, whose matrices are no longer needed.
        self.counted, self._protocol = splits[0].counted, splits[0].protocol
        self.one_label = self._protocol.copies or self.counted.given.y.ndim == 1
        self.test_rows = [split.test_rows for split in splits]
        membership = sparse.csr_array(self.counted.given.membership, dtype=np.int64)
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
                **{measure: float(self._measure(totals, measure)) for measure in MEASURES},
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
        group_of, parts = group_numbers(self.counted.given), []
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
        if measure == "micro_f1":
            return 100 * micro_of(totals)
        if measure == BY_CATEGORY:
            return 100 * category_f1_of(totals)
        if self._protocol.macro == "harmonic":
            return 100 * macro_of(totals)
        return 100 * mean_f1_of(totals, skip_absent=self.one_label)
