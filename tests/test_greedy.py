import numpy as np
import pytest
from scipy import sparse
from sklearn.svm import LinearSVC

from termsieve import FilterSelector, GreedySelector, greedy, score_terms


def echoing_corpus(seed, n=400):
    """Columns 0 to 4 are one strong signal; 5 and 6 are weaker and independent; the rest noise."""
    rng = np.random.default_rng(seed)
    y = rng.integers(2, size=n)
    signals = [rng.random(n) < np.where(y, rate, 1 - rate) for rate in (0.85, 0.75, 0.75)]
    columns = [signals[0]] * 5 + signals[1:] + list(rng.random((40, n)) < 0.3)
    return np.column_stack(columns).astype(int), y


@pytest.mark.parametrize("seed", range(5))
def test_skips_terms_that_repeat_a_chosen_one(seed):
    counts, y = echoing_corpus(seed)
    assert GreedySelector(k=3).fit(counts, y).get_support(indices=True).tolist() == [0, 5, 6]
    assert FilterSelector("chi", k=3).fit(counts, y).get_support(indices=True).tolist() == [0, 1, 2]


def test_a_smaller_k_is_the_start_of_a_larger_one():
    counts, y = echoing_corpus(0)
    long, short = (GreedySelector(k=k).fit(counts, y).ranking_ for k in (30, 12))
    assert long[:12].tolist() == short[:12].tolist()
    assert sorted(long) == list(range(counts.shape[1]))


def test_order_of_rows_and_form_of_labels_do_not_matter():
    counts, y = echoing_corpus(1)
    order = np.random.default_rng(0).permutation(len(y))
    expected = GreedySelector(k=15).fit(counts, y).ranking_
    for labels in (np.array(["z", "a"])[y], np.eye(3)[y]):
        found = GreedySelector(k=15).fit(sparse.csr_array(counts[order]), labels[order]).ranking_
        assert (found == expected).all()


def test_places_beyond_the_candidates_follow_chi():
    counts, y = echoing_corpus(2)
    by_chi = np.argsort(-score_terms(counts, y, "chi", "max"), stable=True)
    assert (GreedySelector(k=20, n_candidates=7).fit(counts, y).ranking_[7:] == by_chi[7:]).all()


def test_a_corpus_without_terms():
    assert GreedySelector(k=2).fit(np.zeros((4, 3)), [0, 0, 1, 1]).get_support().sum() == 2


def test_refit_reaches_the_svm_of_scikit_learn(monkeypatch):
    monkeypatch.setattr(greedy, "REFIT_STEPS", 500)
    counts, y = echoing_corpus(3)
    signs, columns = 2.0 * y[:, None] - 1, counts[:, 4:12].astype(float)
    found, _ = greedy._refit(sparse.csc_array(columns), signs, np.zeros((1, 1)), penalty=4)
    svm = LinearSVC(C=1 / 8, intercept_scaling=1000, tol=1e-10, dual=False).fit(columns, y)
    assert found.ravel() == pytest.approx(np.r_[svm.intercept_, svm.coef_[0]], abs=1e-3)


def test_between_refits_it_is_forward_ridge_regression(monkeypatch):
    monkeypatch.setattr(
        greedy, "_refit", lambda _, signs, start, __: (start, signs - signs.mean(0))
    )
    monkeypatch.setattr(greedy, "REFIT_GROWTH", np.nan)  # never due again
    rng = np.random.default_rng(0)
    features = rng.random((300, 12)) * (rng.random((300, 12)) < 0.4)
    members = np.eye(3)[(features[:, :3] + 0.3 * rng.random((300, 3))).argmax(axis=1)]
    centred, targets = features - features.mean(0), (members - members.mean(0)) / members.std(0)

    def loss(columns):
        part = centred[:, columns]
        weights = np.linalg.solve(part.T @ part + np.eye(len(columns)), part.T @ targets)
        return np.square(targets - part @ weights).sum() + np.square(weights).sum()

    expected = []
    for _ in range(8):
        expected.append(min(set(range(12)) - set(expected), key=lambda j: loss([*expected, j])))
    assert [j for j, _ in greedy._forward(sparse.csc_array(features), members, 8)] == expected
