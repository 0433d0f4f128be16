"""The F1 of a mask, on rows held out of the training data or on the training rows."""

import hashlib
import queue
from functools import cached_property
from typing import Any

import numpy as np
from joblib import Parallel, delayed, effective_n_jobs
from scipy import sparse
from sklearn.base import BaseEstimator

from termsieve.genetic.catak_classifiers import f1_and_accuracy, fit_classifier, make_classifier
from termsieve.genetic.encoding import unpack
from termsieve.genetic.kernels.block import Block
from termsieve.genetic.kernels.grouping import group_masks
from termsieve.genetic.kernels.population import PopulationTrainer


def hold_out(labels: np.ndarray, fraction: float | None, seed: int) -> np.ndarray:
    """True for `fraction` of each class, at least one row, and never a class's last row."""
    rng = np.random.default_rng(seed)
    held = np.zeros(len(labels), dtype=bool)
    if fraction is None:
        return held
    for label in range(labels.max() + 1):
        rows = rng.permutation(np.flatnonzero(labels == label))
        held[rows[: min(max(round(fraction * len(rows)), 1), len(rows) - 1)]] = True
    if not held.any():
        raise ValueError("Every class has 1 sample, so no row can be held out to measure F1.")
    return held


class MaskScorer:
    """F1 and accuracy of packed masks. They depend on the mask and the seed alone.

    A named classifier is trained by the compiled kernels, a block of masks at a time; an estimator
    is fitted once for each mask. `labels` are 0, 1, ... If no row is held out, the training rows
    are scored.
    """

    def __init__(
        self,
        classifier: str | BaseEstimator,
        X: Any,
        labels: np.ndarray,
        held_out: np.ndarray,
        seed: int,
        n_jobs: int | None = 1,
    ) -> None:
        self.classifier, self.seed, self.n_jobs = classifier, seed, n_jobs
        self.n_classes, self.n_features = int(labels.max()) + 1, X.shape[1]
        self.train, self.train_labels = X[~held_out], labels[~held_out]
        self.held_out = X[held_out] if held_out.any() else self.train
        self.truth = labels[held_out] if held_out.any() else labels
        self._known: dict[bytes, np.ndarray] = {}
        self._idle_blocks: queue.SimpleQueue[Block] = queue.SimpleQueue()

    def __call__(self, masks: np.ndarray) -> np.ndarray:
        """Masks × (F1, accuracy). A mask is trained on once, however often it recurs."""
        keys = [hashlib.sha256(mask).digest() for mask in masks]
        new = {key: at for at, key in enumerate(keys) if key not in self._known and masks[at].any()}
        if new:
            predicted = self._predict(masks[list(new.values())])
            measures = f1_and_accuracy(self.truth, predicted, self.n_classes)
            self._known.update(zip(new, measures, strict=True))
        return np.array([self._known.get(key, (0.0, 0.0)) for key in keys])

    def refit_score(self, mask: np.ndarray) -> float:
        """The F1 of one boolean mask when scikit-learn does the training."""
        predicted = _fit_and_predict(
            self.classifier,
            self.train[:, mask],
            self.train_labels,
            self.held_out[:, mask],
            self.seed,
        )
        return float(f1_and_accuracy(self.truth, predicted, self.n_classes)[0])

    def _predict(self, masks: np.ndarray) -> np.ndarray:
        if not isinstance(self.classifier, str):
            train, held_out = self._by_column
            jobs = (
                delayed(_fit_and_predict)(
                    self.classifier, train[:, on], self.train_labels, held_out[:, on], self.seed
                )
                for on in (np.flatnonzero(unpack(mask, self.n_features)) for mask in masks)
            )
            return np.array(Parallel(self.n_jobs)(jobs))
        trainer, workers = self._trainer, effective_n_jobs(self.n_jobs)
        groups = group_masks(trainer.design, masks)
        if workers == 1 or len(groups) == 1:
            parts = [self._predict_block(trainer, masks[group]) for group in groups]
        else:
            threads = Parallel(workers, require="sharedmem")
            parts = threads(delayed(self._predict_block)(trainer, masks[group]) for group in groups)
        return np.concatenate(parts)[np.argsort(np.concatenate(groups))]

    def _predict_block(self, trainer: PopulationTrainer, masks: np.ndarray) -> np.ndarray:
        try:
            block = self._idle_blocks.get_nowait()
        except queue.Empty:
            block = trainer.new_block()
        predicted = trainer.predict(block, masks)
        self._idle_blocks.put(block)
        return predicted

    @cached_property
    def _trainer(self) -> PopulationTrainer:
        model = make_classifier(str(self.classifier), self.seed)
        held_out = None if self.held_out is self.train else sparse.csr_array(self.held_out)
        return PopulationTrainer(model, sparse.csr_array(self.train), self.train_labels, held_out)

    @cached_property
    def _by_column(self) -> tuple[Any, Any]:
        if not sparse.issparse(self.train):
            return self.train, self.held_out
        return self.train.tocsc(), self.held_out.tocsc()


def _fit_and_predict(
    classifier: str | BaseEstimator, train: Any, labels: np.ndarray, held_out: Any, seed: int
) -> np.ndarray:
    if sparse.issparse(train):
        train, held_out = train.tocsr(), held_out.tocsr()
    return fit_classifier(classifier, train, labels, seed).predict(held_out)
