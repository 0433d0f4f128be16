"""What a mask is worth: refits by scikit-learn, under the clean protocol and the diagnostics."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from termsieve.comparison import Bootstrap, estimate, run_cells
from termsieve.corpora import Corpus
from termsieve.filters import rank, score_terms
from termsieve.genetic import f1_and_accuracy, fit_classifier, hold_out
from termsieve.measures import category_f1_of, micro_of, outcomes

FILTERS = ("chi", "ig", "cmfs", "ocfs", "fcfs", "exfcfs", "df")


class Fit(NamedTuple):
    """One classifier on one mask. Predictions are True for the positive class."""

    size: int
    seconds: float
    on_train: np.ndarray  # F1 and accuracy on the training rows
    predicted: np.ndarray
    # The diagnostics: the predictions of models that saw the test rows.
    leaked: np.ndarray | None = None  # trained on all rows
    refitted: np.ndarray | None = None  # trained on the test rows alone


def refit(corpus: Corpus, classifier: str, columns: np.ndarray, seed: int, leak: bool) -> Fit:
    """Train on the training rows and these columns; with `leak`, for the diagnostics too."""
    X, y, trains = corpus.counts[:, columns], corpus.membership[:, 1], corpus.split == "train"
    train, test = X[trains], X[~trains]
    started = time.process_time()
    model = fit_classifier(classifier, train, y[trains], seed)
    seconds = time.process_time() - started
    on_train = f1_and_accuracy(y[trains], model.predict(train), 2)
    fit = Fit(len(columns), seconds, on_train, model.predict(test))
    if not leak:
        return fit
    return fit._replace(
        leaked=fit_classifier(classifier, X, y, seed).predict(test),
        refitted=fit_classifier(classifier, test, y[~trains], seed).predict(test),
    )


class Trial:
    """A two-class corpus, ready to score masks and to compare groups of them."""

    def __init__(
        self, corpus: Corpus, n_jobs: int = -1, seed: int = 0, train_rows: int | None = None
    ) -> None:
        if train_rows is not None:
            first = np.arange(len(corpus.split)) < train_rows
            corpus = replace(corpus, split=np.where(first, "train", "test"))
        # A million names would be sent to a worker with every job.
        self.corpus = replace(corpus, terms=None)
        self.truth = corpus.test.membership[:, 1]
        self.n_jobs, self.seed = n_jobs, seed

    def fits(self, classifier: str, masks: Iterable[np.ndarray], leak: bool = False) -> list[Fit]:
        """A refit for each array of columns."""
        shared = {"classifier": classifier, "seed": self.seed, "leak": leak}
        cells = [{"columns": np.sort(columns).astype(np.int64), **shared} for columns in masks]
        return run_cells(refit, self.corpus, cells, n_jobs=self.n_jobs, label="refits")

    def random_masks(self, sizes: Sequence[int]) -> list[np.ndarray]:
        """A mask of each size, with every column equally likely."""
        generator = np.random.RandomState(self.seed)
        return [generator.permutation(self.corpus.counts.shape[1])[:size] for size in sizes]

    def best_filter(self, classifier: str, size: int) -> tuple[str, np.ndarray]:
        """The name and ranking of the filter that does best on held-out *training* rows."""
        inner = self._within_training
        fits = inner.fits(classifier, [order[:size] for order in inner._rankings.values()])
        f1 = [f1_and_accuracy(inner.truth, fit.predicted, 2)[0] for fit in fits]
        name = FILTERS[int(np.argmax(f1))]
        return name, self._rankings[name]

    def lead(
        self, ours: Sequence[Fit], other: Sequence[Fit], measure: str = "f1"
    ) -> dict[str, float]:
        """The difference of two groups' mean test F1 or accuracy, with its paired interval.

        Each resample draws the test rows, the same for both groups, and each group's runs: two
        chance masks differ far more than two test sets do.
        """
        generator = np.random.RandomState(self.seed)
        mine, theirs = (self._resampled(fits, measure, generator) for fits in (ours, other))
        gap = np.zeros(len(mine)) if ours is other else mine - theirs
        return dict(zip(("lead", "low", "high"), np.round(estimate(gap), 6), strict=True))

    def summary(self, fits: Sequence[Fit], diagnostics: Sequence[str] = ()) -> dict[str, float]:
        """The means and spreads of a group of fits, with those of the named fields of `Fit`.

        The measures called "new" leave out the test rows that repeat a training row.
        """
        new, predicted = ~self.repeated, np.array([fit.predicted for fit in fits])
        protocols = {
            "train": np.array([fit.on_train for fit in fits]),
            "test": f1_and_accuracy(self.truth, predicted, 2),
            "new": f1_and_accuracy(self.truth[new], predicted[:, new], 2),
        }
        for name in diagnostics:
            said = np.array([getattr(fit, name) for fit in fits])
            protocols[name] = f1_and_accuracy(self.truth, said, 2)
        values: dict[str, Sequence[float]] = {"n_features": [fit.size for fit in fits]}
        values["seconds"] = [fit.seconds for fit in fits]
        for name, scores in protocols.items():
            values[f"{name}_f1"], values[f"{name}_accuracy"] = scores.T.tolist()
        return mean_and_spread(values)

    @cached_property
    def repeated(self) -> np.ndarray:
        """For each test row, whether some training row equals it."""
        known = set(_row_keys(self.corpus.train.counts))
        return np.array([key in known for key in _row_keys(self.corpus.test.counts)])

    def _resampled(
        self, fits: Sequence[Fit], measure: str, generator: np.random.RandomState
    ) -> np.ndarray:
        totals = np.array([self._bootstrap.totals(outcomes(self.truth, f.predicted)) for f in fits])
        values = category_f1_of(totals)[..., 1] if measure == "f1" else micro_of(totals)
        runs = generator.randint(len(fits), size=values.shape)
        runs[:, 0] = range(len(fits))  # the estimate itself
        return np.take_along_axis(values, runs, axis=0).mean(axis=0)

    @cached_property
    def _bootstrap(self) -> Bootstrap:
        return Bootstrap(len(self.truth), seed=self.seed)

    @cached_property
    def _rankings(self) -> dict[str, np.ndarray]:
        train = self.corpus.train
        scores = score_terms(train.counts, train.labels, FILTERS)
        # Rare columns tie by the thousand; single precision keeps them tied on every CPU.
        return {name: rank(s.astype(np.float32)) for name, s in zip(FILTERS, scores, strict=True)}

    @cached_property
    def _within_training(self) -> "Trial":
        train = self.corpus.train
        held = hold_out(train.membership[:, 1].astype(int), 0.2, self.seed)
        return Trial(replace(train, split=np.where(held, "test", "train")), self.n_jobs, self.seed)


def mean_and_spread(values: dict[str, Sequence[float]]) -> dict[str, float]:
    """Each quantity's mean over the runs, and as `name_sd` its standard deviation."""
    row = {}
    for name, runs in values.items():
        row[name] = round(float(np.mean(runs)), 6)
        row[f"{name}_sd"] = round(float(np.std(runs, ddof=1)), 6) if len(runs) > 1 else np.nan
    return row


def _row_keys(matrix: sparse.csr_array) -> list[tuple[bytes, bytes]]:
    matrix = matrix.sorted_indices()
    cuts = matrix.indptr[1:-1]
    rows = zip(
        np.split(matrix.indices.astype(np.int64), cuts), np.split(matrix.data, cuts), strict=True
    )
    return [(columns.tobytes(), values.tobytes()) for columns, values in rows]
