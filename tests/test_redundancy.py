from functools import cache
from itertools import islice

import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics import mutual_info_score

from termsieve.redundancy import CRITERIA, least_redundant


def plain_order(counts, members, criterion, in_turns):
    """Each criterion as its paper writes it, with scikit-learn's mutual information."""
    present = (counts > 0).astype(int).T
    terms = [term for term, column in enumerate(present) if column.any()]

    def information(a, b):
        table = np.zeros((4, 2))
        np.add.at(table, (a, b), 1)
        return mutual_info_score(None, None, contingency=table)

    @cache
    def about(category, *group):
        pattern = sum(present[term] << bit for bit, term in enumerate(group))
        return information(pattern, members[:, category])

    @cache
    def between(t, s):
        return information(present[t], present[s])

    def merit(t, c, listed):
        if not listed:
            return about(c, t)
        if criterion == "mrmr":
            return about(c, t) - np.mean([between(t, s) for s in listed])
        added = [about(c, t, s) - about(c, s) for s in listed]
        return min(about(c, t), *added) if criterion == "cmim" else np.mean(added)

    lists, order = [[] for _ in members.T], []
    while len(order) < len(terms):
        turns = []
        for c, listed in enumerate(lists):
            merits = {t: round(merit(t, c, listed), 10) for t in terms if t not in listed}
            best = max(merits, key=lambda t: (merits[t], round(about(c, t), 10)))
            turns.append((-merits[best], best, c))
        for _, term, c in sorted(turns) if in_turns else [min(turns)]:
            lists[c].append(term)
            order += [] if term in order else [term]
    return order


@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize("in_turns", [True, False])
@pytest.mark.parametrize(("n_categories", "several_labels"), [(2, False), (3, False), (3, True)])
def test_against_a_plain_version(criterion, in_turns, n_categories, several_labels):
    rng = np.random.default_rng(n_categories + several_labels)
    y = rng.integers(n_categories, size=70)
    members = np.eye(n_categories, dtype=int)[y]
    if several_labels:
        y = members = (rng.random((70, n_categories)) < [0.5, 0.3, 0.2]).astype(int)
    counts = rng.poisson(0.1 + members @ rng.gamma(0.5, 1, (n_categories, 12)))
    counts[:, 1], counts[:, 4], counts[:, 7] = 0, 1, counts[:, 2]
    found = list(least_redundant(sparse.csr_array(counts), y, criterion, in_turns))
    assert found == plain_order(counts, members, criterion, in_turns)


@pytest.mark.parametrize("criterion", CRITERIA)
def test_a_copy_of_a_chosen_term_is_passed_over(criterion):
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=600)
    strong, weak = (rng.random(600) < np.where(y, rate, 1 - rate) for rate in (0.85, 0.75))
    counts = np.column_stack([strong, strong, weak]).astype(int)
    assert list(islice(least_redundant(counts, y, criterion), 2)) == [0, 2]


@pytest.mark.parametrize("criterion", CRITERIA)
def test_the_order_of_rows_and_the_form_of_labels_do_not_matter(criterion):
    rng = np.random.default_rng(1)
    counts, y, rows = rng.poisson(0.3, (50, 40)), rng.integers(3, size=50), rng.permutation(50)
    expected = list(least_redundant(counts, y, criterion))
    with_idle_categories = np.column_stack([np.eye(4)[y], np.ones(50)])
    for labels in (np.array(["z", "a", "m"])[y], with_idle_categories):
        assert list(least_redundant(counts[rows] / 7, labels[rows], criterion)) == expected


def test_with_no_term_in_any_document_there_is_nothing_to_choose():
    assert list(least_redundant(np.zeros((2, 3)), [0, 1], "jmi")) == []


@pytest.mark.parametrize(
    ("y", "criterion", "cause"), [([0, 1], "cife", "criterion 'cife'"), ([0, 0], "jmi", "only one")]
)
def test_bad_input_names_its_cause(y, criterion, cause):
    with pytest.raises(ValueError, match=cause):
        next(least_redundant(np.eye(2), y, criterion))
