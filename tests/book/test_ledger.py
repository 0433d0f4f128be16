from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from scipy.stats import kendalltau

from termsieve._places import BUNDLE
from termsieve.book import ledger, published


def test_the_index_points_to_files():
    for item in published("items").fillna("").itertuples():
        assert (BUNDLE / "notebooks" / f"{item.notebook}.ipynb").is_file(), item
        assert not item.output or (BUNDLE / "outputs" / item.output).is_file(), item


@pytest.mark.parametrize(
    ("holding", "in_doubt", "verdict"),
    [
        (range(10), [], "reproduced"),
        (range(9), [], "reproduced"),
        (range(8), [], "partly"),
        (range(5), [], "partly"),
        (range(4), [], "not reproduced"),
        (range(5), range(3, 9), "inconclusive"),
        ([], range(9), "inconclusive"),
        ([], range(8), "not reproduced"),
        (range(5), range(5, 10), "partly"),
        (range(9), range(10), "reproduced"),
    ],
)
def test_the_scale_at_its_edges(holding, in_doubt, verdict):
    cases = range(10)
    assert ledger.by_share((n in holding for n in cases), (n in in_doubt for n in cases)) == verdict


def test_a_claim_without_cases_is_not_testable():
    assert ledger.by_share([], []) == "not testable"


def test_a_verdict_names_the_condition_that_decided_it_and_one_without_numbers():
    def rule(sizes):
        """It is small
        and even."""
        return {"Small": sizes < 4, "Even": sizes % 2 == 0, "Quick": sizes[:0] > 0}

    results = {"printed": pd.Series([2]), "as written": pd.Series([1, 2, 3, 6]), "other": "None."}
    table = ledger.verdicts("X1", "It works.", rule, "sizes", results)
    unchecked = "There are no numbers for “Quick”."
    assert ledger.in_words(table).splitlines() == [
        *("**X1. It works.**", "", "*Rule:* It is small and even.", ""),
        "- The paper's own numbers: **supported**. The rule holds in 1 of the 1 sizes. "
        f"{unchecked} No condition fails.",
        f"- As written: **not reproduced**. The rule holds in 1 of the 4 sizes. {unchecked} "
        "Decided by “Even” (fails in 2 of 4).",
        "- Other: **not testable**. None.",
    ]


def cells_of(paper, ours):
    table = pd.DataFrame(np.ndindex(paper.shape), columns=["column", "method"])
    return table.assign(block=0, baseline=table["method"] < 2, paper=paper.ravel(), x=ours.ravel())


@pytest.mark.parametrize("seed", range(4))
def test_fidelity_and_its_nulls_equal_plain_versions(seed):
    rng = np.random.default_rng(seed)
    paper = rng.normal(60, 3, (5, 4))
    ours, chance = paper + rng.normal(0, 2, (2, 5, 4))
    found = ledger.fidelity(cells_of(paper, ours).assign(**{"x, random": chance.ravel()}), "x")

    taus = [kendalltau(*pair).statistic for pair in zip(paper, ours, strict=True)]
    gaps = abs(ours - paper)
    expected = [gaps.mean(), 50 + 50 * np.mean(taus), (gaps <= 2).sum()]
    np.testing.assert_allclose(found.loc["ours"].iloc[:3], expected, rtol=1e-5)
    nulls = {
        "one baseline": min(abs(ours[:, [column]] - paper).mean() for column in (0, 1)),
        "a constant": abs(np.median(paper) - paper).mean(),
        "random masks": abs(chance - paper).mean(),
    }
    assert found.loc[list(nulls), "distance"].to_dict() == pytest.approx(nulls, rel=1e-5)
    assert found.loc[["one baseline", "a constant"], "order"].tolist() == [50, 50]

    every = np.array([abs(ours[:, order] - paper).mean() for order in permutations(range(4))])
    assert found.loc["names shuffled", "distance"] == pytest.approx(every.mean(), rel=0.03)
    assert found.loc["ours", "p_distance"] == pytest.approx((every <= every[0]).mean(), abs=0.03)


def test_numbers_that_know_nothing_of_the_methods_seldom_beat_the_shuffles():
    rng = np.random.default_rng(0)
    tables = (rng.normal(0, 1, (2, 3, 5)) + rng.normal(0, 2, (2, 1, 5)) for _ in range(60))
    p = [ledger.fidelity(cells_of(*pair), "x").loc["ours", "p_order"] for pair in tables]
    assert np.mean(np.array(p) < 0.05) <= 0.12 and 0.4 < np.mean(p) < 0.7
