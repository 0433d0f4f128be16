"""Each rule must be able to pass and to fail, and no random mask may pass one."""

import pandas as pd
import pytest

from termsieve.book import Book
from termsieve.book.catak import catak_claims, catak_tables
from termsieve.book.catak.catak_results import both_readings
from termsieve.book.published import published

ON_MASKS = [
    catak_claims.selection_helps,
    catak_claims.accuracy_converges,
    catak_claims.small_and_good,
]


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    return Book("quick", tmp_path_factory.mktemp("outputs"))


def interval(lead, prefix=""):
    return {f"{prefix}lead": lead, f"{prefix}low": lead - 0.01, f"{prefix}high": lead + 0.01}


def masks(score, chance, size=30):
    """One case, in which all features score 0.9."""
    rows = [
        {"mask": "all", "chosen_by": "all", "train_accuracy": 0.9, "n_features": 100, "seconds": 2},
        {"chosen_by": "search", "train_accuracy": score, **interval(score - 0.9, "all_")},
        {"chosen_by": "random", "train_accuracy": chance, **interval(chance - score)},
    ]
    shared = {"mask": "best ever", "n_features": size, "seconds": 1, "train_accuracy_sd": 0.005}
    return pd.DataFrame(shared | row for row in rows).assign(corpus="x", classifier="svm")


@pytest.mark.parametrize("rule", ON_MASKS)
@pytest.mark.parametrize(
    ("score", "chance", "verdict"),
    [(0.92, 0.85, "reproduced"), (0.85, 0.8, "not reproduced"), (0.85, 0.85, "not reproduced")],
)
def test_good_masks_pass_and_poor_ones_fail(rule, score, chance, verdict):
    assert rule(masks(score, chance)).verdict == verdict


def test_a_small_loss_that_random_masks_match_earns_nothing():
    verdicts = [rule(masks(0.895, 0.895)).verdict for rule in ON_MASKS]
    assert verdicts == ["inconclusive", "not reproduced", "inconclusive"]


def test_a_large_mask_is_not_a_small_subset():
    assert catak_claims.small_and_good(masks(0.92, 0.85, size=60)).verdict == "not reproduced"


@pytest.mark.parametrize(
    ("born", "lead", "verdict"),
    [
        (30, -0.1, "reproduced"),
        (30, 0, "inconclusive"),
        (30, 0.1, "not reproduced"),
        (10, 0, "not reproduced"),
    ],
)
def test_population(born, lead, verdict):
    rows = [interval(0) | {"best_generation": 10}, interval(lead) | {"best_generation": born}]
    table = pd.DataFrame(rows).assign(corpus="x", mask="best ever", generations=100, runs=5)
    assert catak_claims.population_matters(table).verdict == verdict


def test_runs_that_end_while_still_improving_do_not_show_which_is_slower():
    table = pd.DataFrame(interval(0) | {"best_generation": born} for born in (66, 60))
    table = table.assign(corpus="x", mask="best ever", generations=66, runs=1)
    assert catak_claims.population_matters(table).verdict == "inconclusive"


@pytest.mark.parametrize(
    ("accuracy", "over_chance", "verdict"),
    [
        ([0.7, 0.89, 0.9], 0.05, "reproduced"),
        ([0.7, 0.89, 0.9], 0, "inconclusive"),
        ([0.7, 0.8, 0.9], 0.05, "not reproduced"),
        ([0.7, 0.6, 0.6], 0.05, "not reproduced"),
    ],
)
def test_few_iterations(accuracy, over_chance, verdict):
    course = pd.DataFrame({"generation": [0, 100, 1000], "corpus": "x", "classifier": "svm"})
    rises = catak_claims.progress(
        course.assign(best_accuracy=accuracy),
        masks(0.9, 0.9 - over_chance),
        course.assign(train_accuracy=accuracy, **interval(over_chance)),
    )
    verdicts = catak_claims.each_reading(catak_claims.few_iterations_suffice, rises)
    assert [one.verdict for one in verdicts] == [verdict, verdict]


@pytest.mark.parametrize("rule", ON_MASKS)
def test_the_committed_random_masks_pass_no_rule(book, rule):
    table = both_readings(book, "masks")
    chance = table[table["chosen_by"] == "random"].assign(**interval(0))
    table = pd.concat([table.query("mask == 'all'"), chance, chance.assign(chosen_by="search")])
    verdicts = {one.verdict for one in catak_claims.each_reading(rule, table)}
    assert verdicts == {"not reproduced"}


def test_every_claim_has_a_verdict_under_each_reading(book):
    assert [(one.claim, one.reading) for one in catak_claims.verdicts(book)] == [
        (f"C{number}", reading)
        for number in range(1, 6)
        for reading in ("as written", "reconstruction")
    ]


def test_each_printed_value_stands_beside_our_own_cell(book):
    cells = catak_tables.printed_cells(book)
    printed = published("catak_results")[catak_tables.MEASURES].to_numpy().ravel()
    assert sorted(cells["paper"]) == pytest.approx(sorted(100 * printed))
    assert (len(cells), cells["stand_in"].sum(), cells.isna().sum().sum()) == (72, 48, 0)

    cell = cells.set_index(["corpus", "table", "features", "measure"]).loc[
        "farm-ads", 4, "selected", "test_f1"
    ]
    stored = both_readings(book, "masks", "farm-ads").set_index("reading")
    stored = stored.query("classifier == 'sgd' and mask == 'best ever' and chosen_by == 'search'")
    ours = [*stored["test_f1"], stored.loc["reconstruction", "leaked_f1"]]
    assert cell["paper"] == 98.5
    assert list(cell[["literal", "reconstruction", "leaked"]] / 100) == pytest.approx(ours)
