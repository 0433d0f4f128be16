"""Each score against values worked by hand, against libraries, and against plain loops."""

import math
from statistics import NormalDist

import numpy as np
import pytest
from scipy import sparse
from scipy.stats import chi2_contingency
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics import mutual_info_score

from termsieve import score_terms
from termsieve.filters.inputs import is_weighted
from termsieve.filters.scores import SCORES, BuiltIn

pytestmark = pytest.mark.filterwarnings("error")
PAPER_SCORES = ["df", "dia", "ig", "chi", "cmfs", "ocfs", "fcfs", "exfcfs"]
OTHER_SCORES = ["bns", "gini", "dfs", "odds", "gss", "ngl"]


def random_corpus(seed, several_labels=False):
    rng = np.random.default_rng(seed)
    counts = rng.poisson(rng.uniform(0.05, 1.5, 14), (40, 14))
    counts[:, 0], counts[:, 1], counts[3] = 0, counts[:, 1] + 1, 0
    if several_labels:
        members = (rng.random((40, 4)) < [0.6, 0.3, 0.3, 0.2]).astype(int)
        return counts, members, members
    labels = rng.permutation(np.repeat(range(4), [20, 10, 7, 3]))
    return counts, labels, np.eye(4, dtype=int)[labels]


def plain_value(name, counts, weights, members, c, t):
    """The definitions, one document at a time."""
    n, n_terms = counts.shape
    inside = [j for j in range(n) if members[j, c]]
    n_c = len(inside)
    A = sum(counts[j, t] > 0 for j in inside)
    B = sum(counts[j, t] > 0 for j in range(n) if j not in inside)
    C, D = n_c - A, n - n_c - B
    margins = (A + B) * (C + D) * (A + C) * (B + D)
    given_term = A / (A + B) if A + B else 0
    tf_c = sum(counts[j, t] for j in inside)
    within = (tf_c + 1) / (counts[inside].sum() + n_terms)
    m, m_c = weights.mean(axis=0), weights[inside].mean(axis=0)
    gap = (m[t] - m_c[t]) ** 2
    sep = n_c * sum((m_c - m) ** 2) / sum(sum((weights[j] - m_c) ** 2) for j in inside)

    def z(rate):
        return NormalDist().inv_cdf(min(max(rate, 0.0005), 0.9995))

    return {
        "df": lambda: A,
        "dia": lambda: given_term,
        "ig": lambda: mutual_info_score(counts[:, t] > 0, members[:, c]),
        "chi": lambda: chi2_contingency([[A, B], [C, D]], correction=False)[0] if margins else 0,
        "cmfs": lambda: within * (tf_c + 1) / (counts[:, t].sum() + members.shape[1]),
        "ocfs": lambda: gap,
        "fcfs": lambda: within * gap,
        "exfcfs": lambda: within * gap / (n_c * sep),
        "bns": lambda: abs(z(A / n_c) - z(B / (n - n_c))),
        "gini": lambda: (A / n_c) ** 2 * given_term**2,
        "dfs": lambda: given_term / (C / n_c + B / (n - n_c) + 1),
        "odds": lambda: (
            math.log((A + 0.5) / (C + 0.5)) - math.log((B + 0.5) / (D + 0.5)) if margins else 0
        ),
        "gss": lambda: (A * D - B * C) / n**2,
        "ngl": lambda: math.sqrt(n) * (A * D - B * C) / math.sqrt(margins) if margins else 0,
    }[name]()


@pytest.mark.parametrize("several_labels", [False, True])
@pytest.mark.parametrize("name", PAPER_SCORES + OTHER_SCORES)
def test_against_plain_loops(name, several_labels):
    counts, y, members = random_corpus(1, several_labels)
    weights = TfidfTransformer(sublinear_tf=True).fit_transform(counts).toarray()
    expected = np.array(
        [[plain_value(name, counts, weights, members, c, t) for t in range(14)] for c in range(4)]
    )
    close = {"rel": 1e-9, "abs": 1e-14}
    assert score_terms(counts, y, name, per_category=True) == pytest.approx(expected, **close)
    priors = members.sum(axis=0) / members.sum()
    merged = {"mean": priors @ expected, "max": expected.max(axis=0), "sum": expected.sum(axis=0)}
    for merge, values in merged.items():
        assert score_terms(counts, y, name, merge) == pytest.approx(values, **close)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        # Term 0 in category "a": A = 2, B = 1, C = 0, D = 1.
        ("df", 2),
        ("dia", 2 / 3),
        ("ig", math.log(4 / 3) / 2 + math.log(2 / 3) / 4 + math.log(2) / 4),
        ("chi", 4 * 2**2 / (3 * 1 * 2 * 2)),
        ("gini", 4 / 9),
        ("dfs", (2 / 3) / 1.5),
        ("odds", math.log(2.5 * 1.5 / (1.5 * 0.5))),
        ("gss", 2 / 16),
        ("ngl", 4 / math.sqrt(12)),
        ("bns", 3.2905267),
        # The values are weights already: tf = 2 of 2.5 in "a" and 2.5 in all.
        ("cmfs", (3 / 4.5) * (3 / 4.5)),
        # m_a = (1, 0.25), m = (0.625, 0.625); between = 2 · 0.28125, within = 0.625.
        ("ocfs", 0.375**2),
        ("fcfs", (3 / 4.5) * 0.375**2),
        ("exfcfs", (3 / 4.5) * 0.375**2 / (2 * 0.5625 / 0.625)),
    ],
)
def test_worked_by_hand(name, expected):
    values = [[1.5, 0], [0.5, 0.5], [0.5, 1], [0, 1]]
    assert score_terms(values, list("aabb"), name, per_category=True)[0, 0] == pytest.approx(
        expected
    )


def test_each_score_has_its_own_merge():
    counts, members, _ = random_corpus(2, several_labels=True)
    own = dict.fromkeys(["ig", "chi", "cmfs", "ocfs", "fcfs"], "mean")
    for name, merge in (own | {"exfcfs": "max", "dia": "max", "gini": "sum"}).items():
        assert (
            score_terms(counts, members, name) == score_terms(counts, members, name, merge)
        ).all()
    assert (score_terms(counts, members, "df") == (counts > 0).sum(axis=0)).all()


def test_a_new_built_in_score_is_one_function_and_one_line(monkeypatch):
    monkeypatch.setitem(SCORES, "misses", BuiltIn(lambda c: c.C, "sum", "max", "Misses"))
    assert score_terms([[1, 0], [1, 0], [0, 0]], [0, 0, 1], "misses").tolist() == [1, 3]


@pytest.mark.parametrize("form", [np.array, sparse.csr_array, sparse.coo_array])
def test_weights_are_told_from_counts(form):
    rows = ([2, 0], [2.0, 0], [True, False], [2, 0.5])
    assert [is_weighted(form([row])) for row in rows] == [False, False, False, True]


def test_a_list_of_scores_equals_each_alone():
    counts, y, _ = random_corpus(3)
    for name, together in zip(PAPER_SCORES, score_terms(counts, y, PAPER_SCORES), strict=True):
        assert (together == score_terms(counts, y, name)).all()


def test_chi_counts_absence():
    assert score_terms([[1], [1], [0], [0]], [1, 1, 0, 0], "chi") == pytest.approx([4])


@pytest.mark.parametrize("dtype", [bool, np.int8, np.int32, np.float32])
def test_no_overflow(dtype):
    y = np.repeat([1, 0], 10_000)
    assert score_terms(y[:, None].astype(dtype), y, "chi") == pytest.approx([20_000])


def test_terms_in_no_document_or_in_all():
    counts, y = [[0, 1, 2], [0, 3, 0], [0, 1, 0], [0, 2, 1]], [0, 0, 1, 1]
    for name in ("ig", "chi"):
        assert score_terms(counts, y, name)[:2].tolist() == [0, 0]


@pytest.mark.parametrize("name", SCORES)
@pytest.mark.parametrize(
    ("counts", "y"),
    [
        ([[0, 1, 2], [0, 3, 0], [0, 1, 0]], [0, 0, 1]),  # a category of one document
        ([[0, 0], [0, 0], [0, 0]], [0, 0, 1]),
        ([[1, 2], [1, 2], [1, 2]], [0, 0, 1]),
        ([[1, 0], [0, 2], [1, 1]], [[1, 1, 0], [1, 0, 0], [1, 0, 0]]),  # full and empty categories
    ],
)
def test_never_nan(name, counts, y):
    assert np.isfinite(score_terms(counts, y, name, per_category=True)).all()


def test_exfcfs_is_zero_where_a_category_has_the_mean_of_the_corpus():
    counts = np.tile([[1, 2, 0], [3, 0, 1], [0, 1, 5]], (3, 1))
    assert not score_terms(counts, np.repeat([0, 1, 1], 3), "exfcfs").any()


def test_exfcfs_still_ranks_when_no_category_has_spread():
    scores = score_terms([[1, 3, 0], [1, 3, 0], [1, 0, 3], [1, 0, 3]], [0, 0, 1, 1], "exfcfs")
    assert scores[0] < scores[1] == pytest.approx(scores[2])


def test_weights_are_present_everywhere():
    assert score_terms([[0.1], [0.2], [0.3], [0.4]], [0, 0, 1, 1], "ig") == [0]


def test_unit_rows_are_used_as_they_are():
    counts, y, members = random_corpus(4)
    weights = TfidfTransformer().fit_transform(counts).toarray()
    for name in ("cmfs", "ocfs", "fcfs"):
        expected = [plain_value(name, weights, weights, members, 1, t) for t in range(14)]
        assert score_terms(weights, y, name, per_category=True)[1] == pytest.approx(expected)


def test_several_labels():
    rows = np.array([[1, 0], [0, 1], [1, 1]])
    for labels in (rows, sparse.csr_array(rows), rows.astype(bool), rows.tolist()):
        assert score_terms(rows, labels, "chi", per_category=True)[0, 0] == pytest.approx(3)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("merge", [None, "round-robin"])
def test_order_of_rows_and_names_of_labels_do_not_matter(seed, merge):
    counts, y, _ = random_corpus(seed)
    order = np.random.default_rng(seed).permutation(len(y))
    renamed = np.array(["z", "NA", "b", "é"])[y]
    before = score_terms(counts, y, list(SCORES), merge)
    after = score_terms(counts[order], renamed[order], list(SCORES), merge)
    np.testing.assert_allclose(after, before, rtol=1e-9, atol=1e-15)


def test_round_robin_serves_every_category_in_turn():
    # By DF, "a" ranks the terms 0, 1, 2, 3 and "b" ranks them 3, 2, 0, 1.
    counts = np.array([[1, 1, 1, 0]] * 3 + [[1, 1, 0, 0], [1, 0, 0, 0], [0, 0, 1, 1], [0, 0, 0, 1]])
    assert score_terms(counts, list("aaaaabb"), "df", "round-robin").tolist() == [4, 2, 1, 3]


def test_own_score_is_one_function():
    counts, y, members = random_corpus(5)
    expected = (members.T @ (counts > 0) / members.sum(axis=0)[:, None]).max(axis=0)
    assert score_terms(counts, y, lambda c: c.A / c.n_c) == pytest.approx(expected)
    with pytest.raises(ValueError, match="one value for each"):
        score_terms(counts, y, lambda c: 1.0)
    with pytest.raises(ValueError, match="NaN"):
        score_terms(counts, y, lambda c: c.A * np.nan)


def test_own_score_cannot_change_the_sums():
    def halving(c):
        c.df /= 2
        return c.df

    counts, y, _ = random_corpus(5)
    with pytest.raises(ValueError, match="read-only"):
        score_terms(counts, y, halving)


def test_stored_zeros_and_repeated_entries():
    untidy = sparse.csr_array(([1.0, 1, 0, 3, 1], [0, 0, 1, 1, 0], [0, 3, 4, 5]), shape=(3, 2))
    tidy = [[2, 0], [0, 3], [1, 0]]
    np.testing.assert_array_equal(
        score_terms(untidy, [0, 1, 1], PAPER_SCORES), score_terms(tidy, [0, 1, 1], PAPER_SCORES)
    )
    assert untidy.data.tolist() == [1, 1, 0, 3, 1]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"counts": [[1, np.nan], [0, 1], [1, 1]]}, "NaN"),
        ({"counts": [[1, np.inf], [0, 1], [1, 1]]}, "infinity"),
        ({"counts": [[1, -1], [0, 1], [1, 1]]}, "Negative"),
        ({"counts": ["some text", "more", "text"]}, "TermCounter"),
        ({"y": ["a", "a", "a"]}, "only one category"),
        ({"y": [[1, 0], [1, 0], [1, 0]]}, "only one category"),
        ({"y": [0, 1]}, "3 documents and y has 2"),
        ({"y": ["a", None, "b"]}, "Document 1 has no label"),
        ({"y": ["a", "b", np.nan]}, "Document 2 has no label"),
        ({"y": [0.5, 1.5, 0.1]}, "continuous"),
        ({"y": [[2, 0], [0, 1], [1, 0]]}, "only 0 and 1"),
        ({"y": [["a"], ["a", "b"], ["b"]]}, "MultiLabelBinarizer"),
        ({"y": [("a",), ("a", "b"), ("b",)]}, "MultiLabelBinarizer"),
        ({"score": "chi2"}, "Unknown score 'chi2'"),
        ({"merge": "median"}, "Unknown merge 'median'"),
    ],
)
def test_bad_input_names_its_cause(change, cause):
    with pytest.raises(ValueError, match=cause):
        score_terms(**{"counts": [[1, 0], [0, 1], [1, 1]], "y": [0, 1, 1]} | change)
