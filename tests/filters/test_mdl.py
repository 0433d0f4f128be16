from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.stats import chi2_contingency, entropy
from sklearn.metrics import mutual_info_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from termsieve import load_corpus
from termsieve.filters import mdl
from termsieve.filters.mdl import MDLSelector


def plain_cuts(values, labels):
    """Fayyad and Irani's recursion, as their paper states it."""
    distinct = np.unique(values)
    if len(distinct) < 2:
        return []

    def bits(rows):
        return entropy(np.bincount(labels[rows]), base=2)

    def left_over(cut):
        return round(sum(side.mean() * bits(side) for side in (values < cut, values >= cut)), 9)

    cut = min(distinct[1:], key=left_over)
    everything, sides = np.ones(len(values), bool), (values < cut, values >= cut)
    whole, low, high = (len(set(labels[rows])) * bits(rows) for rows in (everything, *sides))
    cost = np.log2(len(distinct) - 1) + np.log2(3 ** len(set(labels)) - 2) - (whole - low - high)
    if bits(everything) - left_over(cut) <= max(cost / len(values), 1e-8):
        return []
    lower, higher = (plain_cuts(values[side], labels[side]) for side in sides)
    return [*lower, cut, *higher]


def weights_and_labels(seed):
    """Synthetic columns with ties and zeros, of which some follow the label and one has no zero."""
    generator = np.random.default_rng(seed)
    labels = generator.integers(2 + seed, size=150)
    signal = labels[:, None] * generator.uniform(-1.5, 1.5, 12)
    values = np.round(4 * (signal + generator.normal(0, 0.6, (150, 12)))) / 4
    values[:, 0] += 20
    values[:, 1] = generator.permutation(values[:, 1])
    return np.maximum(values, 0), labels


@pytest.mark.parametrize("seed", range(3))
def test_scores_equal_the_plain_recursion(seed, monkeypatch):
    monkeypatch.setattr(mdl, "_BLOCK_CELLS", 20)
    values, labels = weights_and_labels(seed)
    bins = [np.digitize(column, plain_cuts(column, labels)) for column in values.T]
    assert {len(set(column)) for column in bins} > {1, 2}
    ig = [mutual_info_score(column, labels) / np.log(2) for column in bins]
    chi = [chi2_contingency(pd.crosstab(column, labels), False).statistic for column in bins]
    for criterion, expected in (("ig", ig), ("chi", chi)):
        fitted = MDLSelector(criterion, 3).fit(sparse.csr_array(values), labels)
        np.testing.assert_allclose(fitted.scores_, expected, atol=1e-9)


def test_scores_equal_wekas():
    """Weka 3.6.14 made the file: see tests/benchmarks/weka_agreement.py."""
    weka = pd.read_csv(Path(__file__).with_name("weka_mdl_reuters.csv"), keep_default_na=False)
    train = load_corpus("reuters").train.with_copies()
    for criterion in ("ig", "chi"):
        scores = pd.Series(MDLSelector(criterion).fit(train.X, train.y).scores_, train.terms)
        # Weka prints five decimals.
        np.testing.assert_allclose(scores[weka["term"]], weka[criterion], rtol=0, atol=1e-5)


def test_a_label_matrix_counts_a_document_in_each_of_its_categories_or_in_none():
    values, labels = weights_and_labels(1)
    matrix = np.eye(4, dtype=int)[labels]  # the last category has no document
    matrix[:20, 0], matrix[-30:] = 1, 0
    documents, categories = np.nonzero(np.column_stack([matrix, ~matrix.any(axis=1)]))
    on_copies = MDLSelector("chi", 3).fit(values[documents], categories)
    np.testing.assert_allclose(MDLSelector("chi", 3).fit(values, matrix).scores_, on_copies.scores_)


def test_terms_without_a_cut_follow_in_the_order_of_their_columns():
    values = np.column_stack([np.zeros(20), np.full(20, 0.5), np.arange(20) % 2 / 2])
    fitted = MDLSelector("ig", 1).fit(values, np.arange(20) % 2)
    assert fitted.ranking_.tolist() == [2, 0, 1]
    assert fitted.scores_.tolist() == pytest.approx([0, 0, 1])


def test_a_thousand_categories_do_not_overflow_the_cost():
    labels = np.repeat(np.arange(1000), 4)
    fitted = MDLSelector("ig", 1).fit((labels[:, None] < 500) / 2, labels)
    assert fitted.scores_.tolist() == pytest.approx([1])


def test_an_unknown_criterion_is_named():
    with pytest.raises(ValueError, match="Unknown criterion 'gini'"):
        MDLSelector("gini").fit([[1], [0]], [0, 1])


@parametrize_with_checks([MDLSelector(k=1)])
def test_scikit_learns_checks(estimator, check):
    check(estimator)
