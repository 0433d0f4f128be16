"""What follows from the table of scores alone: tables, curves, ranks and tests."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from termsieve.comparison import latex, rank_tests
from termsieve.comparison.held_out import MEASURES

if TYPE_CHECKING:
    from matplotlib.figure import Figure

CASE = ["corpus", "method", "classifier", "k"]


class Summary:
    """The part of a `Comparison` that needs no predictions."""

    def __init__(self, scores: pd.DataFrame) -> None:
        if missing := [column for column in CASE if column not in scores]:
            raise ValueError(f"A table of scores needs the column {missing[0]!r}.")
        self.scores = scores

    def table(self, measure: str = "macro_f1") -> pd.DataFrame:
        """The mean over the folds: rows by corpus, classifier and method, and a column a k."""
        keys = ["corpus", "classifier", "method"]
        means = self.scores.pivot_table(self._measure(measure), keys, "k", sort=False)
        order = pd.MultiIndex.from_product([self.scores[key].unique() for key in keys], names=keys)
        return means.reindex(order).dropna(how="all").sort_index(axis="columns")

    def to_latex(self, measure: str = "macro_f1", decimals: int = 1) -> str:
        """`table` as a LaTeX tabular for booktabs, with the best method of each column in bold."""
        table = self.table(measure).round(decimals)
        best = table.groupby(["corpus", "classifier"], sort=False).transform("max")
        return latex.to_latex(table, table == best)

    def curves(self, measure: str = "macro_f1") -> "Figure":
        """F1 against k, with a panel for each corpus and classifier.

        Over folds, a band reaches one standard error to either side.
        """
        with _extra():
            from termsieve.comparison import figures
        by_case = self.scores.groupby(CASE, sort=False)[self._measure(measure)]
        table = by_case.agg(["mean", "sem"]).reset_index().sort_values("k", kind="stable")
        table = table.assign(low=table["mean"] - table["sem"], high=table["mean"] + table["sem"])
        n_classifiers = table["classifier"].nunique()
        ylabel = measure.replace("_f1", " F1 (%)")
        order = {name: place for place, name in enumerate(self.scores["corpus"].unique())}
        return figures.curves(
            table.sort_values("corpus", key=lambda names: names.map(order), kind="stable"),
            "mean",
            ["corpus", "classifier"],
            ylabel=ylabel,
            band=("low", "high"),
            columns=n_classifiers if n_classifiers in (2, 3) else 3,
        )

    def by_corpus(
        self, measure: str = "macro_f1", *, classifier: str | None = None, k: Any = None
    ) -> pd.DataFrame:
        """Corpora × methods, which the ranks and their tests are made from.

        Each value is the mean over the folds, sizes and classifiers, or over those that `k` and
        `classifier` name. So a corpus counts once, as the tests assume. A size that some method
        lacks on a corpus is left out there.
        """
        scores = self.scores
        for column, wanted in (("classifier", classifier), ("k", k)):
            if wanted is not None:
                known = [self._known(column, one) for one in np.atleast_1d(wanted).tolist()]
                scores = scores[scores[column].isin(known)]
        keys = ["corpus", "classifier", "k"]
        cases = scores.pivot_table(self._measure(measure), keys, "method", sort=False).dropna()
        return cases.groupby("corpus", sort=False).mean()

    def ranks(
        self, measure: str = "macro_f1", *, classifier: str | None = None, k: Any = None
    ) -> pd.Series:
        """Each method's average rank over the corpora in `by_corpus`; 1 is the best."""
        return rank_tests.average_ranks(self.by_corpus(measure, classifier=classifier, k=k))

    def friedman(
        self, measure: str = "macro_f1", *, classifier: str | None = None, k: Any = None
    ) -> rank_tests.Friedman:
        """Friedman's test of whether the ranks differ at all: `statistic` and `p_value`."""
        return rank_tests.friedman(self.by_corpus(measure, classifier=classifier, k=k))

    def wilcoxon(
        self,
        reference: str | None = None,
        measure: str = "macro_f1",
        *,
        classifier: str | None = None,
        k: Any = None,
    ) -> pd.DataFrame:
        """Wilcoxon's test over the corpora, for every pair of methods or against a reference.

        A row has the mean `lead` of `method` over `other`, its `wins` and `losses`, the
        `statistic`, the `p_value`, and `p_holm` after Holm's correction for all the rows.
        """
        other = None if reference is None else self._known("method", reference)
        with _extra():
            return rank_tests.wilcoxon(self.by_corpus(measure, classifier=classifier, k=k), other)

    def critical_difference(
        self,
        measure: str = "macro_f1",
        *,
        classifier: str | None = None,
        k: Any = None,
        alpha: float = 0.05,
    ) -> "Figure":
        """The diagram of average ranks. A bar joins methods whose `p_holm` is above `alpha`."""
        results = self.by_corpus(measure, classifier=classifier, k=k)
        with _extra():
            from termsieve.comparison import figures

            tests = rank_tests.wilcoxon(results)
            return figures.critical_difference(rank_tests.average_ranks(results), tests, alpha)

    def _measure(self, measure: str) -> str:
        known = [name for name in (*MEASURES, "seconds", "training_seconds") if name in self.scores]
        if measure not in known:
            raise ValueError(f"Unknown measure {measure!r}. Choose one of: {', '.join(known)}.")
        return measure

    def _known(self, column: str, value: Any) -> Any:
        """A value of the column. None stands for the only one, and "ig" for "ig (round-robin)"."""
        known = self.scores[column].unique().tolist()
        if value in known:
            return value
        meant = [one for one in known if value is None or str(one).startswith(f"{value} (")]
        if len(meant) != 1:
            problem = f"Name the {column}" if value is None else f"There is no {column} {value!r}"
            raise ValueError(f"{problem}. Choose one of: {', '.join(map(str, known))}.")
        return meant[0]


@contextmanager
def _extra() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise ImportError(
            f'This needs {error.name}, of the compare extra. In a clone: pip install ".[compare]"'
        ) from error
