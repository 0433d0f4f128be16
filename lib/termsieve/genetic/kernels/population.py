"""Train a linear classifier for every mask of a population, and predict with it."""

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.linear_model import SGDClassifier
from sklearn.svm import LinearSVC

from termsieve._kernels import kernel
from termsieve.genetic.kernels import maxent, sgd, svm
from termsieve.genetic.kernels.block import ALPHA, PRIVATE, Block
from termsieve.genetic.kernels.design import Design
from termsieve.genetic.kernels.lanes import LANES, load, store
from termsieve.genetic.kernels.rows import Rows, dot

_SOLVERS = {LinearSVC: svm, SGDClassifier: sgd}


class PopulationTrainer:
    """Linear models for many masks over the same rows, one class against the rest.

    `model` is an unfitted `LinearSVC`, `SGDClassifier` or logistic regression. It gives its solver
    the cost, tolerance, passes, rates and seed; the loss and the penalty are the solver's own.
    `labels` are 0, 1, ...; with two classes one model is trained, for class 1. If `held_out` is
    None, the training rows themselves are predicted.
    """

    def __init__(
        self,
        model: BaseEstimator,
        train: sparse.csr_array,
        labels: np.ndarray,
        held_out: sparse.csr_array | None,
    ) -> None:
        self._solver = _SOLVERS.get(type(model), maxent)
        self._predicts_training_rows = held_out is None
        self.design = Design.of(train, labels, train[:0] if held_out is None else held_out)
        n_classes = int(labels.max()) + 1
        positives = np.arange(n_classes)[1:] if n_classes == 2 else np.arange(n_classes)
        is_positive = labels[self.design.originals] == positives[:, None]
        self._signs = np.where(is_positive, 1, -1).astype(np.float32)
        self._seeds = sgd.shuffle_seeds(model.random_state, len(positives))
        copies = self.design.copies
        self._settings: tuple[object, ...]
        if self._solver is sgd:
            self._visits = copies
            self._settings = sgd.learning_rates(model, len(copies)), model.alpha
        else:
            # A row that occurs twice costs twice as much to get wrong: the objective is the same.
            costs = (model.C * np.bincount(copies)).astype(np.float32)
            self._visits = np.arange(len(costs), dtype=np.int32)
            own = [maxent.strictness_of(self.design.lengths)] if self._solver is maxent else []
            self._settings = costs, *own, model.tol, model.max_iter

    def new_block(self) -> Block:
        """Working memory for one thread."""
        return Block(self.design, self._solver.STATE_VECTORS)

    def decisions(self, block: Block, masks: np.ndarray) -> np.ndarray:
        """Decision values, models × masks × predicted rows, for up to `LANES` masks."""
        block.load(masks)
        scales, trained = self.design.scales, len(self.design.originals)
        first = 0 if self._predicts_training_rows else trained
        values = np.empty((len(self._signs), len(scales) - first, LANES), np.float32)
        for signs, seed, out in zip(self._signs, self._seeds, values, strict=True):
            block.weights[:] = 0
            block.state[:, ALPHA:] = 0
            bias = np.zeros((1, LANES), dtype=np.float32)
            arrays = block.rows, scales, block.weights, block.state, block.used, bias, signs
            block.sweeps = self._solver.train(*arrays, self._visits.copy(), *self._settings, seed)
            _decide(block.rows, first, scales, block.weights, bias, out)
            if self._predicts_training_rows:
                out += block.state[:, PRIVATE] * block.state[:, ALPHA] * signs[:, None]
        if self._predicts_training_rows:
            values = values[:, self.design.copies]
        return values.transpose(0, 2, 1)[:, : len(masks)]

    def predict(self, block: Block, masks: np.ndarray) -> np.ndarray:
        """The predicted classes, masks × rows, for up to `LANES` masks."""
        values = np.ascontiguousarray(self.decisions(block, masks))
        return (values[0] > 0).view(np.uint8) if len(values) == 1 else values.argmax(axis=0)


@kernel
def _decide(
    rows: Rows,
    first: int,
    scales: np.ndarray,
    weights: np.ndarray,
    bias: np.ndarray,
    out: np.ndarray,
) -> None:
    for row in range(first, len(scales)):
        store(out, row - first, dot(rows, row, weights) * scales[row] + load(bias, 0))
