"""Nam and Ho's experiment: select on the training documents, train, and score the test ones."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer

from termsieve.comparison.cache import run_cells
from termsieve.comparison.intervals import Bootstrap
from termsieve.comparison.smo import SMOClassifier
from termsieve.corpora.corpus import Corpus
from termsieve.filters.inputs import as_counts, with_values
from termsieve.filters.merges import rank
from termsieve.filters.scores import Score
from termsieve.filters.scoring import merged_scores, resolve
from termsieve.filters.statistics import CategoryStatistics, gather, survey

SIZES = (20, 60, 100, 200, *range(400, 2001, 200))
METHODS = {
    "CHI": "chi",
    "IG": "ig",
    "CMFS": "cmfs",
    "OCFS": "ocfs",
    "FCFS": "fcfs",
    "ExFCFS": "exfcfs",
}
# How a document with several categories is trained on, and how it is scored.
LABELLINGS = ("copies", "one classifier a category", "single-label documents")
# Options of TfidfTransformer; None is the default, (1 + log tf) · idf in rows of unit length.
WEIGHTINGS: dict[str, dict[str, object] | None] = {
    "log tf, unit rows": None,
    "raw tf, unit rows": {},
    "log tf, rows not scaled": {"sublinear_tf": True, "norm": None},
    "raw tf, rows not scaled": {"norm": None},
}


class Experiment:
    """A corpus made ready for the paper's classifier, under one reading of the open points."""

    def __init__(
        self,
        corpus: Corpus,
        labelling: str = LABELLINGS[0],
        weighting: str = "log tf, unit rows",
        *,
        seed: int = 0,
        n_jobs: int = -1,
    ) -> None:
        if labelling not in LABELLINGS:
            raise ValueError(f"Unknown labelling {labelling!r}. Choose from {LABELLINGS}.")
        if labelling == "single-label documents":
            corpus = corpus.rows(corpus.membership.sum(axis=1) == 1)
        self.corpus, self.test = corpus, corpus.test
        self._seed, self._n_jobs = seed, n_jobs
        self._options = WEIGHTINGS[weighting]
        copied = labelling != "one classifier a category"
        self.train = corpus.train.with_copies() if copied else corpus.train
        # Numbers in place of names; a label matrix makes the classifier train one a category.
        membership = self.train.membership
        self.targets = membership.argmax(axis=1) if copied else membership.astype(np.int8)
        self.train_weights, self.test_weights = self._weigh(self.train.counts, self.test.counts)

    def ranking(self, score: str | Score, merge: str | None = None) -> np.ndarray:
        """The columns from best to worst, by a filter fitted on the training rows."""
        [scores] = merged_scores(self.statistics, [resolve(score, merge)])
        return rank(scores)

    @cached_property
    def statistics(self) -> CategoryStatistics:
        """The sums over the training rows, with this experiment's TF-IDF variant as weights."""
        sums = gather(self.train.counts, self.targets)
        if self._options is None:
            return sums
        other = gather(self.train_weights, self.targets)
        return replace(
            sums,
            weights=other.weights,
            total_weights=other.total_weights,
            squared_lengths=other.squared_lengths,
        )

    def totals(self, selections: Iterable[np.ndarray], label: str) -> list[np.ndarray]:
        """Train on each selection of columns, and sum its outcomes on the test documents.

        Each result is (1 + resamples) × 3 × categories; see `Bootstrap.totals`.
        """
        predictions = self.predictions(selections, label)
        return [self.resampled(predicted) for predicted in predictions]

    def predictions(self, selections: Iterable[np.ndarray], label: str) -> list[np.ndarray]:
        """Train on each selection of columns, and classify the test documents."""
        data = (self.train_weights, self.targets, self.test_weights)
        cells = [{"columns": np.sort(columns).astype(np.int64)} for columns in selections]
        return run_cells(predict, data, cells, n_jobs=self._n_jobs, label=label)

    def resampled(self, predicted: np.ndarray) -> np.ndarray:
        """The outcomes of these predictions, summed over the test set and over each resample."""
        return self._bootstrap.totals(self.outcomes(predicted))

    def outcomes(self, predicted: np.ndarray) -> np.ndarray:
        """Documents × 3 × categories: hits, predictions and memberships.

        The copies of a document are alike and get one prediction, which counts once for each.
        """
        members = self.test.membership
        if predicted.ndim == 2:
            return np.stack([members * predicted, predicted, members], axis=1)
        chosen = predicted[:, None] == np.arange(members.shape[1])
        copies = members.sum(axis=1, keepdims=True)
        return np.stack([members & chosen, chosen * copies, members], axis=1)

    @cached_property
    def _bootstrap(self) -> Bootstrap:
        return Bootstrap(len(self.test.split), seed=self._seed)

    def _weigh(self, *parts: sparse.csr_array) -> list[sparse.csr_array]:
        if self._options is None:
            weigh = survey(self.train.counts, self.targets).weigh
        else:
            weigh = TfidfTransformer(**self._options).fit(self.train.counts).transform
        weighted = [sparse.csr_array(weigh(as_counts(part))) for part in parts]
        return [with_values(part, part.data.astype(np.float32)) for part in weighted]


def predict(
    data: tuple[sparse.csr_array, np.ndarray, sparse.csr_array], columns: np.ndarray
) -> np.ndarray:
    """The test documents' predictions after training on these columns alone."""
    train, targets, test = data
    if not len(columns):  # nothing to go by but the largest category
        return np.full(test.shape[0], np.bincount(targets).argmax())
    return SMOClassifier().fit(train[:, columns], targets).predict(test[:, columns])
