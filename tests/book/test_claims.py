"""Each rule must be able to pass and to fail."""

import pandas as pd
import pytest

from termsieve._places import BUNDLE
from termsieve.book import ledger
from termsieve.book.catak import catak_claims
from termsieve.book.nam import nam_claims
from termsieve.book.published import published
from termsieve.book.verdicts import by_halves, by_share, of_parts


@pytest.mark.parametrize(
    ("holding", "verdict"),
    [(10, "reproduced"), (9, "reproduced"), (8, "partly"), (5, "partly"), (4, "not reproduced")],
)
def test_the_share_rule_at_its_edges(holding, verdict):
    assert by_share(case < holding for case in range(10)) == verdict


def test_a_large_half_does_not_hide_a_small_one():
    assert by_halves([True] * 50, [True, False]) == "partly"
    assert by_halves([False] * 50, [True]) == "partly"


def test_no_cases_and_parts():
    assert by_share([]) == "not testable here"
    verdicts = [of_parts(parts) for parts in ([1, 1], [1, 0], [0, 0])]
    assert verdicts == ["reproduced", "partly", "not reproduced"]


@pytest.mark.parametrize(
    ("rule", "table"),
    [
        (nam_claims.exfcfs_is_best, published("nam2015_f1")),
        (nam_claims.own_terms_are_better, published("nam2015_overlap")),
        (nam_claims.best_reduction_rate, nam_claims.published_rates()),
    ],
)
def test_the_papers_numbers_pass_and_their_reverse_fails(rule, table):
    assert rule(table).verdict == "reproduced"
    assert rule(table.assign(percent=-table["percent"])).verdict == "not reproduced"


def test_the_papers_table_7_has_exceptions_to_fcfs_being_second():
    verdict = nam_claims.fcfs_is_second(published("nam2015_f1"))
    # Counted in the printed tables: OCFS is above FCFS at five of Ohsumed's sizes.
    assert "21 of 26 Macro-F1" in verdict.number


@pytest.mark.parametrize(("sign", "verdict"), [(1, "reproduced"), (-1, "not reproduced")])
def test_rare_categories(sign, verdict):
    rows = [("IG", "FCFS", -sign), ("CMFS", "ExFCFS", -sign), ("ExFCFS", "FCFS", sign)]
    f1 = pd.DataFrame(rows, columns=["method", "other", "lead"]).assign(category="ship")
    places = pd.DataFrame({"corpus": "x", "category": ["ship", "earn"], "separation": [1, 2]})
    assert nam_claims.rare_categories_gain(f1, places).verdict == verdict


def masks(**search):
    plain = {"n_features": 100, "seconds": 1, "test_accuracy": 0.9, "lead": 0, "all_lead": 0}
    rows = [
        plain | {"mask": mask, "chosen_by": by} | (search if by == "search" else {})
        for mask in ("all", "best ever", "last generation")
        for by in ("all", "search", "random", "filter")
    ]
    return pd.DataFrame(rows).assign(corpus="x", classifier="svm")


@pytest.mark.parametrize(
    "rule",
    [catak_claims.selection_helps, catak_claims.accuracy_converges, catak_claims.small_and_good],
)
def test_a_good_search_passes_and_a_bad_one_fails(rule):
    good = masks(n_features=30, seconds=0.5, test_accuracy=0.91, all_lead=0.01)
    bad = masks(n_features=60, seconds=2, test_accuracy=0.8, all_lead=-0.1)
    assert (rule(good).verdict, rule(bad).verdict) == ("reproduced", "not reproduced")


@pytest.mark.parametrize(
    ("born", "lead", "verdict"),
    [
        ([10, 20, 30], [0, 0, -0.1], "reproduced"),
        ([1, 1, 1], [0, 0, 0], "partly"),
        ([30, 20, 10], [0, 0.1, 0.2], "not reproduced"),
    ],
)
def test_population(born, lead, verdict):
    table = pd.DataFrame({"population": [100, 200, 300], "best_generation": born, "lead": lead})
    table = table.assign(low=table["lead"] - 0.01, high=table["lead"] + 0.01)
    table = table.assign(corpus="x", mask="best ever", generations=100)
    assert catak_claims.population_matters(table).verdict == verdict


@pytest.mark.parametrize("item", ledger.ITEMS, ids=lambda item: item.item)
def test_the_index_points_to_files(item):
    assert (BUNDLE / "notebooks" / f"{item.notebook}.ipynb").is_file()
    assert not item.output or (BUNDLE / "outputs" / item.output).is_file()
