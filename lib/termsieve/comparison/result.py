"""What a comparison gives back: the table of scores, and all that a paper prints of it."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from termsieve._options import require_one_of
from termsieve.comparison import latex, statistics
from termsieve.comparison.statistics import BY_CATEGORY, HeldOut
from termsieve.measures import MEASURES, USUAL_MEASURES

if TYPE_CHECKING:
    from matplotlib.figure import Figure

CASE = ["corpus", "method", "classifier", "k"]
_TIMES = ("seconds", "training_seconds")
COLUMNS = [*CASE, "fold", *USUAL_MEASURES, *_TIMES, "terms", "weighted_f1", "own_size", "repeats"]
# Enough for any reader, and few enough to be the same on every processor.
_DECIMALS = 6


class Comparison:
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
        A row for each `corpus`, `method`, `classifier`, `k` and `fold`. `macro_f1`, `micro_f1`
        and `weighted_f1` are in percent. `seconds` is the CPU time to select, `training_seconds`
        that to train and predict, and `terms` the number of terms that the classifier saw.
        `own_size` says whether the method chose that number; `k` is then its mean over the folds.
        `repeats` is how often the folds test a document.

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
        if missing := [column for column in CASE if column not in scores]:
            raise ValueError(f"A table of scores needs the column {missing[0]!r}.")
        self.scores, self._held_out = scores, held_out

    def __repr__(self) -> str:
        return f"Macro F1 (%)\n{self.table().round(1).to_string(na_rep='')}"

    def table(self, measure: str = "macro_f1") -> pd.DataFrame:
        """The mean over the folds: rows by corpus, classifier and method, and a column a k."""
        keys = ["corpus", "classifier", "method"]
        means = self.scores.pivot_table(self._measure(measure), keys, "k", sort=False)
        order = pd.MultiIndex.from_product([self.scores[key].unique() for key in keys], names=keys)
        return means.reindex(order).dropna(how="all").sort_index(axis="columns")

    def to_latex(
        self,
        measure: str = "macro_f1",
        decimals: int = 1,
        *,
        spread: bool = False,
        reference: str | None = None,
    ) -> str:
        """`table` as a LaTeX tabular for booktabs, with the best method of each column in bold.

        `spread` adds the standard deviation over the folds; for a corpus with one split, that over
        the resamples. With a `reference` method, an arrow marks each case whose lead over it has a
        95% interval above or below zero.
        """
        table = self.table(measure).round(decimals)
        rivals = table.groupby(["corpus", "classifier"], sort=False)
        is_contest = (rivals.transform("count") > 1) | (self.scores["method"].nunique() == 1)
        after = pd.DataFrame("", table.index, table.columns, dtype=object)
        if spread:
            for (corpus, method, classifier, k), value in self._spreads(measure).dropna().items():
                after.loc[(corpus, classifier, method), k] += rf" $\pm$ {value:.{decimals}f}"
        if reference is not None:
            for case in self.intervals(reference, measure).itertuples():
                if case.low > 0 or case.high < 0:
                    mark = r"$^\uparrow$" if case.low > 0 else r"$^\downarrow$"
                    after.loc[(case.corpus, case.classifier, case.method), case.k] += mark
        bold = (table == rivals.transform("max")) & is_contest
        return latex.to_latex(table, bold, after, decimals)

    def curves(self, measure: str = "macro_f1") -> "Figure":
        """F1 against k, with a panel for each corpus and classifier.

        Over folds, a band reaches one standard error to either side. Repeats do not narrow it.
        """
        with _extra():
            from termsieve.comparison import figures
        by_case = self.scores.groupby(CASE, sort=False)[self._measure(measure)]
        table = by_case.agg(["mean", "sem"])
        if "repeats" in self.scores:
            table["sem"] *= self.scores.groupby(CASE, sort=False)["repeats"].max().fillna(1) ** 0.5
        table = table.reset_index().sort_values("k", kind="stable")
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
        `classifier` name. So a corpus counts once, as the tests assume. A method that picks its
        own size counts with its one result at every k. What some method lacks on a corpus is left
        out there for all methods, with a warning.
        """
        scores, keys = self.scores, ["corpus", "classifier", "k"]
        wanted, own = self._among("classifier", classifier), self._has_own_size()
        fixed = scores[wanted & ~own & self._among("k", k)]
        sizes = (scores.assign(k=0) if own.all() else fixed)[keys].drop_duplicates()
        cases = pd.concat([fixed, sizes.merge(scores[wanted & own].drop(columns="k"))])
        means = cases.pivot_table(self._measure(measure), keys, "method", sort=False)
        means = means[[name for name in scores["method"].unique() if name in means]]
        results = means.dropna().groupby("corpus", sort=False).mean()
        lost = [name for name in scores["corpus"].unique() if name not in results.index]
        _warn_of_gaps(means.isna(), lost)
        return results

    def ranks(
        self, measure: str = "macro_f1", *, classifier: str | None = None, k: Any = None
    ) -> pd.Series:
        """Each method's average rank over the corpora in `by_corpus`; 1 is the best."""
        return statistics.average_ranks(self.by_corpus(measure, classifier=classifier, k=k))

    def friedman(
        self, measure: str = "macro_f1", *, classifier: str | None = None, k: Any = None
    ) -> statistics.Friedman:
        """Friedman's test of whether the ranks differ at all: `statistic` and `p_value`."""
        return statistics.friedman(self.by_corpus(measure, classifier=classifier, k=k))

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
        return statistics.wilcoxon(self.by_corpus(measure, classifier=classifier, k=k), other)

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

            tests = statistics.wilcoxon(results)
            return figures.critical_difference(statistics.average_ranks(results), tests, alpha)

    def intervals(self, reference: str, measure: str | None = None) -> pd.DataFrame:
        """Each case's `lead` over the reference method, with its paired 95% interval.

        `percent` is the case's own F1, and `low` to `high` is the interval of the lead. It comes
        from 1,000 resamples of the test documents, or of their groups, so it does not show how
        other training documents would change the result. The default gives macro and micro F1.

        Where a method picks its own size, the reference may have no case at the same k. Its nearest
        size then stands in, and a column `reference_k` says which.
        """
        measures = USUAL_MEASURES if measure is None else [self._measure(measure, MEASURES)]
        by_measure = [self._paired(reference, name) for name in measures]
        return pd.DataFrame(
            case | {"measure": name} | self._lead(case, ours, theirs)
            for pairs in zip(*by_measure, strict=True)
            for name, (case, ours, theirs) in zip(measures, pairs, strict=True)
        )

    def by_category(self, reference: str) -> pd.DataFrame:
        """As `intervals`, for the F1 of each category."""
        return pd.DataFrame(
            case | {"category": category} | self._lead(case, ours[:, column], theirs[:, column])
            for case, ours, theirs in self._paired(reference, BY_CATEGORY)
            for column, category in enumerate(self._run(case["corpus"]).corpus.categories)
        )

    def resampled(
        self,
        method: str,
        k: int | None,
        measure: str = "macro_f1",
        *,
        corpus: str | None = None,
        classifier: str | None = None,
    ) -> np.ndarray:
        """A case's F1 on the test documents, and then on each resample. All cases share these."""
        case = self._case(corpus, method, classifier, k)
        return self._run(corpus).resampled(*case, self._measure(measure, MEASURES))

    def stability(self) -> pd.DataFrame:
        """How alike each method's terms are from fold to fold, as the mean over pairs of folds.

        `jaccard` is the share of two selections' terms that are in both. `kuncheva` is their
        overlap beyond chance: 0 for random choices, and 1 for equal ones.
        """
        rows = []
        for corpus, method, classifier, k in self._cases(["corpus", "method", "k"]):
            run = self._run(corpus)
            selections = [case.columns for case in run.folds_of(method, classifier, k)]
            if len(selections) > 1 and min(map(len, selections)) <= k:  # "all" chooses nothing
                alike = statistics.stability(selections, run.corpus.counts.shape[1])
                rows.append({"corpus": corpus, "method": method, "k": k} | alike)
        if not rows:
            raise ValueError("Stability compares folds, and there is one split. Pass folds=5.")
        return pd.DataFrame(rows)

    def selected(
        self, method: str, k: int | None, *, corpus: str | None = None, fold: int = 0
    ) -> pd.Series:
        """The terms that a method chose, by their columns; best first, if it has an order.

        Here and in `predictions` and `resampled`, None for k is the method's only size.
        """
        run = self._run(corpus)
        classifier = self.scores["classifier"].iloc[0]
        columns = run.folds_of(*self._case(corpus, method, classifier, k))[fold].columns
        terms = run.corpus.terms
        index = pd.Index(columns, name="column")
        return pd.Series(columns if terms is None else terms[columns], index, name="term")

    def predictions(
        self,
        method: str,
        k: int | None,
        *,
        corpus: str | None = None,
        classifier: str | None = None,
    ) -> pd.Series | pd.DataFrame:
        """The held-out predictions by the documents' row numbers: labels, or a 0/1 table."""
        run = self._run(corpus)
        cases = run.folds_of(*self._case(corpus, method, classifier, k))
        table = pd.DataFrame(
            np.vstack([case.predicted.toarray() for case in cases]),
            pd.Index(np.concatenate(run.test_rows), name="row"),
            run.corpus.categories,
        ).sort_index()
        return table.idxmax(axis="columns").rename("predicted") if run.one_label else table

    def _paired(
        self, reference: str, measure: str
    ) -> Iterator[tuple[dict[str, Any], np.ndarray, np.ndarray]]:
        reference, theirs = self._known("method", reference), {}
        own = set(self.scores["method"][self._has_own_size()])
        for corpus, method, classifier, k in self._cases(CASE):
            case = dict(zip(CASE, (corpus, method, classifier, k), strict=True))
            run, their_k = self._run(corpus), k
            if own & {method, reference}:
                sizes = self._sizes_of(corpus, reference) or [k]
                their_k = sizes[np.abs(np.log1p(sizes) - np.log1p(k)).argmin()]
            if (shared := (corpus, classifier, their_k)) not in theirs:
                theirs[shared] = run.resampled(reference, classifier, their_k, measure)
            case |= {"reference_k": their_k} if own else {}
            yield case, run.resampled(method, classifier, k, measure), theirs[shared]

    def _lead(self, case: dict[str, Any], ours: np.ndarray, theirs: np.ndarray) -> dict[str, float]:
        values = np.round([ours[0], *self._run(case["corpus"]).estimate(ours - theirs)], _DECIMALS)
        return dict(zip(("percent", "lead", "low", "high"), values.tolist(), strict=True))

    def _spreads(self, measure: str) -> pd.Series:
        """By case, how much the F1 of one test set varies. A stored single split has no spread."""
        spreads = self.scores.groupby(CASE, sort=False)[measure].std()
        if self._held_out and measure in MEASURES:
            for corpus, method, classifier, k in spreads.index:
                if len((run := self._run(corpus)).test_rows) == 1:
                    resamples = run.resampled(method, classifier, k, measure)[1:]
                    spreads[corpus, method, classifier, k] = resamples.std(ddof=1)
        return spreads

    def _cases(self, distinct_in: list[str]) -> Iterator[tuple]:
        return self.scores.drop_duplicates(distinct_in)[CASE].itertuples(index=False)

    def _case(
        self, corpus: str | None, method: str, classifier: str | None, k: int | None
    ) -> tuple[str, str, int]:
        method = self._known("method", method)
        if k is None:
            if len(sizes := self._sizes_of(self._known("corpus", corpus), method)) != 1:
                raise ValueError(f"Name the k. Choose one of: {', '.join(map(str, sizes))}.")
            k = sizes[0]
        return method, self._known("classifier", classifier), k

    def _sizes_of(self, corpus: str, method: str) -> list[int]:
        return sorted({k for name, _, k, _ in self._run(corpus).cases if name == method})

    def _among(self, column: str, wanted: Any) -> np.ndarray:
        """Which rows have one of the wanted values; None wants all."""
        if wanted is None:
            return np.ones(len(self.scores), bool)
        known = [self._known(column, one) for one in np.atleast_1d(wanted).tolist()]
        return self.scores[column].isin(known).to_numpy()

    def _has_own_size(self) -> np.ndarray:
        """For each row. A stored table may lack the column."""
        return self.scores.reindex(columns=["own_size"])["own_size"].isin([True]).to_numpy()

    def _run(self, corpus: str | None) -> HeldOut:
        if self._held_out is None:
            raise ValueError("A stored table has no predictions. Call compare again for this.")
        return self._held_out[self._known("corpus", corpus)]

    def _measure(self, measure: str, choices: tuple[str, ...] = (*MEASURES, *_TIMES)) -> str:
        require_one_of("measure", measure, [name for name in choices if name in self.scores])
        return measure

    def _known(self, column: str, value: Any) -> Any:
        """A value of the column. None stands for the only one, and "ig" for "ig (round-robin)"."""
        known = self.scores[column].unique().tolist()
        if value in known:
            return value
        openings = ("",) if value is None else (f"{value} (", f"{value}(")
        meant = [one for one in known if str(one).startswith(openings)]
        if len(meant) != 1:
            problem = f"Name the {column}" if value is None else f"There is no {column} {value!r}"
            raise ValueError(f"{problem}. Choose one of: {', '.join(map(str, known))}.")
        return meant[0]


def _warn_of_gaps(lacking: pd.DataFrame, lost: list[str]) -> None:
    """`lacking` is (corpus, classifier, k) × methods, and `lost` the corpora with no case left."""
    gaps = lacking.groupby("corpus", sort=False).any()
    notes = [
        f"on {corpus}, the cases that are missing for {', '.join(map(repr, gaps.columns[methods]))}"
        for corpus, methods in gaps.iterrows()
        if methods.any()
    ]
    notes += [f"all of {corpus}, which has no such case for every method" for corpus in lost]
    if notes:
        warnings.warn(f"Left out for all methods: {'; '.join(notes)}.", stacklevel=3)


@contextmanager
def _extra() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise ImportError(
            f'This needs {error.name}, of the compare extra. In a clone: pip install ".[compare]"'
        ) from error
