"""What a comparison gives back."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from termsieve.comparison.cases import Case
from termsieve.comparison.held_out import BY_CATEGORY, MEASURES, HeldOut
from termsieve.comparison.intervals import estimate
from termsieve.comparison.stability import stability
from termsieve.comparison.summary import CASE, Summary

COLUMNS = [*CASE, "fold", *MEASURES, "seconds", "training_seconds", "terms"]
# Enough for any reader, and few enough to be the same on every processor.
_DECIMALS = 6


class Comparison(Summary):
    """The result of `compare`: a tidy table, and all that a paper prints of it.

    Parameters
    ----------
    scores : pandas.DataFrame
        The table of an earlier comparison, or of several joined. It gives the tables, curves,
        ranks and tests. Intervals, stability, terms and predictions need the run itself.
    held_out : dict, optional
        The predictions, which `compare` passes.

    Attributes
    ----------
    scores : pandas.DataFrame
        A row for each `corpus`, `method`, `classifier`, `k` and `fold`. `macro_f1` and `micro_f1`
        are in percent. `seconds` is the CPU time to select, `training_seconds` that to train and
        predict, and `terms` the number of terms that the classifier saw.

    References
    ----------
    Demšar (2006), Statistical comparisons of classifiers over multiple data sets, JMLR 7.

    Examples
    --------
    >>> from termsieve import compare
    >>> result = compare("reuters", ["ig", "df"], sizes=[10], classifiers="nb", n_jobs=1)
    >>> result.ranks().index.tolist()
    ['ig (round-robin)', 'df (round-robin)']
    >>> result.selected("ig", 10)[:4].tolist()
    ['vs', 'oil', 'wheat', 'trade']
    """

    def __init__(self, scores: pd.DataFrame, held_out: dict[str, HeldOut] | None = None) -> None:
        super().__init__(scores)
        self._held_out = held_out

    def __repr__(self) -> str:
        return f"Macro F1 (%)\n{self.table().round(1).to_string()}"

    def intervals(self, reference: str, measure: str | None = None) -> pd.DataFrame:
        """Each case's `lead` over the reference method, with its paired 95% interval.

        `percent` is the case's own F1, and `low` to `high` is the interval of the lead. It comes
        from 1,000 resamples of the test documents, or of their groups, so it does not show how
        other training documents would change the result. Both measures are given by default.
        """
        measures = MEASURES if measure is None else [self._f1(measure)]
        by_measure = [self._paired(reference, name) for name in measures]
        return pd.DataFrame(
            case | {"measure": name} | _lead(ours, theirs)
            for pairs in zip(*by_measure, strict=True)
            for name, (case, ours, theirs) in zip(measures, pairs, strict=True)
        )

    def by_category(self, reference: str) -> pd.DataFrame:
        """As `intervals`, for the F1 of each category."""
        return pd.DataFrame(
            case | {"category": category} | _lead(ours[:, column], theirs[:, column])
            for case, ours, theirs in self._paired(reference, BY_CATEGORY)
            for column, category in enumerate(self._run(case["corpus"]).counted.given.categories)
        )

    def resampled(
        self,
        method: str,
        k: int,
        measure: str = "macro_f1",
        *,
        corpus: str | None = None,
        classifier: str | None = None,
    ) -> np.ndarray:
        """A case's F1 on the test documents, and then on each resample. All cases share these."""
        case = self._case(method, classifier, k)
        return self._run(corpus).resampled(*case, self._f1(measure))

    def stability(self) -> pd.DataFrame:
        """How alike each method's terms are from fold to fold, as the mean over pairs of folds.

        `jaccard` is the share of two selections' terms that are in both. `kuncheva` is their
        overlap beyond chance: 0 for random choices, and 1 for equal ones.
        """
        rows = []
        for corpus, method, classifier, k in self._cases(["corpus", "method", "k"]):
            run = self._run(corpus)
            selections = [case.columns for case in run.folds_of(method, classifier, k)]
            if len(selections) > 1 and len(selections[0]) <= k:  # "all" chooses nothing
                alike = stability(selections, run.counted.corpus.counts.shape[1])
                rows.append({"corpus": corpus, "method": method, "k": k} | alike)
        if not rows:
            raise ValueError("Stability compares folds, and there is one split. Pass folds=5.")
        return pd.DataFrame(rows)

    def selected(
        self, method: str, k: int, *, corpus: str | None = None, fold: int = 0
    ) -> pd.Series:
        """The terms that a method chose, by their columns; best first, if it has an order."""
        run = self._run(corpus)
        classifier = self.scores["classifier"].iloc[0]
        columns = run.folds_of(*self._case(method, classifier, k))[fold].columns
        terms = run.counted.corpus.terms
        index = pd.Index(columns, name="column")
        return pd.Series(columns if terms is None else terms[columns], index, name="term")

    def predictions(
        self, method: str, k: int, *, corpus: str | None = None, classifier: str | None = None
    ) -> pd.Series | pd.DataFrame:
        """The held-out predictions by the documents' row numbers: labels, or a 0/1 table."""
        run = self._run(corpus)
        cases: list[Case] = run.folds_of(*self._case(method, classifier, k))
        table = pd.DataFrame(
            np.vstack([case.predicted.toarray() for case in cases]),
            pd.Index(np.concatenate(run.test_rows), name="row"),
            run.counted.given.categories,
        ).sort_index()
        return table.idxmax(axis="columns").rename("predicted") if run.one_label else table

    def _paired(
        self, reference: str, measure: str
    ) -> Iterator[tuple[dict[str, Any], np.ndarray, np.ndarray]]:
        reference, theirs = self._known("method", reference), {}
        for corpus, method, classifier, k in self._cases(CASE):
            run, shared = self._run(corpus), (corpus, classifier, k)
            if shared not in theirs:
                theirs[shared] = run.resampled(reference, classifier, k, measure)
            case = dict(zip(CASE, (corpus, method, classifier, k), strict=True))
            yield case, run.resampled(method, classifier, k, measure), theirs[shared]

    def _cases(self, distinct_in: list[str]) -> Iterator[tuple]:
        return self.scores.drop_duplicates(distinct_in)[CASE].itertuples(index=False)

    def _case(self, method: str, classifier: str | None, k: int) -> tuple[str, str, int]:
        return self._known("method", method), self._known("classifier", classifier), k

    def _run(self, corpus: str | None) -> HeldOut:
        if self._held_out is None:
            raise ValueError("A stored table has no predictions. Call compare again for this.")
        return self._held_out[self._known("corpus", corpus)]

    def _f1(self, measure: str) -> str:
        if measure not in MEASURES:
            raise ValueError(f"Unknown measure {measure!r}. Choose one of: {', '.join(MEASURES)}.")
        return measure


def _lead(ours: np.ndarray, theirs: np.ndarray) -> dict[str, float]:
    values = np.round([ours[0], *estimate(ours - theirs)], _DECIMALS).tolist()
    return dict(zip(("percent", "lead", "low", "high"), values, strict=True))
