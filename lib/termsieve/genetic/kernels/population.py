"""Train one of Çatak's classifiers for every mask of a population, and predict held-out rows."""

import numpy as np
from scipy import sparse

from termsieve.genetic import catak_classifiers as catak
from termsieve.genetic.kernels import maxent, sgd, svm
from termsieve.genetic.kernels.block import Block
from termsieve.genetic.kernels.design import Design
from termsieve.genetic.kernels.lanes import LANES, kernel, load, store
from termsieve.genetic.kernels.rows import Rows, dot

_STATE_VECTORS = {
    "svm": svm.STATE_VECTORS,
    "maxent": maxent.STATE_VECTORS,
    "sgd": sgd.STATE_VECTORS,
}
_INT32_MAX = 2**31 - 1


class PopulationTrainer:
    """Linear models for many masks over the same rows, one class against the rest.

    `labels` are 0, 1, ...; with two classes one model is trained, for class 1. Only MaxEnt has
    a use for families.
    """

    def __init__(
        self,
        classifier: str,
        train: sparse.csr_array,
        labels: np.ndarray,
        held_out: sparse.csr_array,
        seed: int,
        seek_families: bool = False,
    ) -> None:
        self.classifier = classifier
        self.design = Design.of(train, labels, held_out, seek_families and classifier == "maxent")
        self._visits = self.design.visits
        n_classes = int(labels.max()) + 1
        positives = np.arange(n_classes)[1:] if n_classes == 2 else np.arange(n_classes)
        is_positive = labels[self.design.originals] == positives[:, None]
        self._signs = np.where(is_positive, 1, -1).astype(np.float32)
        # A row that occurs twice costs twice as much to get wrong: the objective is the same.
        cost = catak.SVM_COST if classifier == "svm" else catak.MAXENT_COST
        self._costs = (cost * np.bincount(self.design.copies)).astype(np.float32)
        self._seeds = _shuffle_seeds(seed, len(positives))

    def new_block(self) -> Block:
        """Working memory for one thread."""
        return Block(self.design, _STATE_VECTORS[self.classifier])

    def train(self, block: Block, model: int) -> np.ndarray:
        """Train model number `model` for the masks loaded in `block`; return the biases."""
        block.weights[:] = 0
        block.state[:, 2:] = 0
        bias = np.zeros((1, LANES), dtype=np.float32)
        common = (
            block.rows, self.design.scales, block.weights, block.state, block.used, bias,
            self._signs[model],
        )  # fmt: skip
        seed = self._seeds[model]
        dual = self._costs, catak.DUAL_TOLERANCE, catak.MAX_SWEEPS, seed
        if self.classifier == "sgd":
            rates = catak.SGD_LEARNING_RATE, catak.SGD_REGULARISATION
            block.sweeps = sgd.train_sgd(
                *common, self.design.copies, *rates, catak.SGD_EPOCHS, seed
            )
        elif self.classifier == "svm":
            block.sweeps = svm.train_svm(*common, *dual)
        else:
            block.sweeps = maxent.train_maxent(*common, block.family_rows, self._visits, *dual)
        return bias

    def decisions(self, block: Block, masks: np.ndarray) -> np.ndarray:
        """Decision values of the held-out rows, models × masks × rows, for up to `LANES` masks."""
        block.load(masks)
        first = self.design.first_held_out
        values = np.empty((len(self._signs), len(self.design.scales) - first, LANES), np.float32)
        for model, out in enumerate(values):
            bias = self.train(block, model)
            _decide(block.rows, first, self.design.scales, block.weights, bias, out)
        return values.transpose(0, 2, 1)[:, : len(masks)]

    def predict(self, block: Block, masks: np.ndarray) -> np.ndarray:
        """The predicted class of the held-out rows, masks × rows, for up to `LANES` masks."""
        values = np.ascontiguousarray(self.decisions(block, masks))
        return (values[0] > 0).view(np.uint8) if len(values) == 1 else values.argmax(axis=0)


def _shuffle_seeds(seed: int, models: int) -> list[int]:
    """The seeds that `SGDClassifier(random_state=seed)` shuffles with, so its refit agrees."""
    own = [seed] if models == 1 else np.random.RandomState(seed).randint(_INT32_MAX, size=models)
    seeds = []
    for model_seed in own:
        stream = np.random.RandomState(model_seed)
        stream.randint(1, _INT32_MAX)
        seeds.append(max(int(stream.randint(_INT32_MAX)), 1))
    return seeds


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
