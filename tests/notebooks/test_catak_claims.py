"""Each rule must be able to pass and to fail, and no random mask may pass one."""

import json
from types import SimpleNamespace

import pandas as pd
import pytest

from termsieve._places import BUNDLE
from termsieve.book import ledger, published
from termsieve.book.catak import MEASURES

ON_MASKS = ["selection_helps", "accuracy_converges", "small_and_good"]
CORPORA = ["farm-ads", "news20-rebuilt", "rcv1-sample"]


def interval(lead):
    return pd.DataFrame([{"lead": lead, "low": lead - 0.01, "high": lead + 0.01}])


def evidence(score, chance, size=30, course=(0.7, 0.9, 0.9)):
    """One case, in which all features score 0.9."""
    return SimpleNamespace(
        whole=pd.DataFrame([{"train_accuracy": 0.9, "n_features": 100, "seconds": 2}]),
        found=pd.DataFrame([{"train_accuracy": score, "n_features": size, "seconds": 1}]),
        random=interval(chance - score).assign(train_accuracy=chance, train_accuracy_sd=0.005),
        over_all=interval(score - 0.9),
        accuracy=pd.DataFrame([course], columns=[0, 750, 1000]),
    )


@pytest.fixture
def verdict(notebook):
    def of(rule, given, number=12):
        return ledger.judge(notebook(number)[rule](given), "cases")["verdict"]

    return of


@pytest.mark.parametrize("rule", ON_MASKS)
@pytest.mark.parametrize(
    ("score", "chance", "expected"),
    [(0.92, 0.85, "reproduced"), (0.85, 0.8, "not reproduced"), (0.85, 0.85, "not reproduced")],
)
def test_good_masks_pass_and_poor_ones_fail(verdict, rule, score, chance, expected):
    assert verdict(rule, evidence(score, chance)) == expected


def test_a_small_loss_that_random_masks_match_earns_nothing(verdict):
    verdicts = [verdict(rule, evidence(0.895, 0.895)) for rule in ON_MASKS]
    assert verdicts == ["inconclusive", "not reproduced", "inconclusive"]


def test_a_large_mask_is_not_a_small_subset(verdict):
    assert verdict("small_and_good", evidence(0.92, 0.85, size=60)) == "not reproduced"


def test_a_curve_that_still_climbs_has_not_converged(verdict):
    climbing = evidence(0.92, 0.85, course=(0.7, 0.85, 0.9))
    assert verdict("accuracy_converges", climbing) == "not reproduced"


@pytest.mark.parametrize(
    ("born", "lead", "expected"),
    [
        ((10, 30), -0.1, "reproduced"),
        ((10, 30), 0, "inconclusive"),
        ((10, 30), 0.1, "not reproduced"),
        ((10, 10), 0, "not reproduced"),
        ((99, 90), 0, "inconclusive"),  # still improving, so neither has shown its pace
    ],
)
def test_population(verdict, born, lead, expected):
    table = pd.concat([interval(0), interval(lead)]).assign(best_generation=born)
    assert verdict("population_matters", table.assign(corpus="x", generations=100), 13) == expected


@pytest.mark.parametrize(
    ("accuracy", "over_chance", "expected"),
    [
        ([0.7, 0.89, 0.9], 0.05, "reproduced"),
        ([0.7, 0.89, 0.9], 0, "inconclusive"),
        ([0.7, 0.8, 0.9], 0.05, "not reproduced"),
        ([0.7, 0.6, 0.6], 0.05, "not reproduced"),
    ],
)
def test_few_iterations(verdict, accuracy, over_chance, expected):
    given = SimpleNamespace(
        accuracy=pd.DataFrame([accuracy], columns=[0, 100, 1000]),
        beats_random=ledger.positive(interval(over_chance), significantly=True),
    )
    assert verdict("few_are_enough", given) == expected


@pytest.mark.parametrize("rule", ON_MASKS)
@pytest.mark.parametrize("prefix", ["catak", "catak_reconstruction"])
def test_the_committed_random_masks_pass_no_rule(verdict, committed, rule, prefix):
    table = pd.concat(committed(f"{prefix}_masks_{corpus}") for corpus in CORPORA)
    whole, chance = (
        table.query(rows).reset_index()
        for rows in ("mask == 'all'", "mask == 'best ever' and chosen_by == 'random'")
    )
    given = SimpleNamespace(
        whole=whole,
        found=chance,
        random=chance.assign(**interval(0).iloc[0]),
        over_all=chance.filter(like="all_").rename(columns=lambda name: name[4:]),
        accuracy=pd.DataFrame([[0.7, 0.9, 0.9]] * 9, columns=[0, 750, 1000]),
    )
    assert verdict(rule, given) == "not reproduced"


def test_no_verdict_rests_on_fewer_than_three_seeds():
    for claim in range(1, 6):
        record = BUNDLE / "outputs" / "tables" / "records" / f"verdict_c{claim}.json"
        sources = json.loads(record.read_bytes())["made_from"]
        runs = [one["settings"].get("runs") for one in sources.values() if one["corpus"] in CORPORA]
        assert min(filter(None, runs)) >= 3


def test_a_reading_without_the_objective_cannot_test_it(committed):
    verdicts = committed("claims").set_index(["claim", "reading"])["verdict"]
    assert verdicts["C4", "reconstruction"] == "not testable" != verdicts["C4", "as written"]


def test_each_printed_value_stands_beside_our_own_cell(committed):
    cells = committed("catak_cells")
    printed = published("catak_results")[MEASURES].to_numpy().ravel()
    assert sorted(cells["paper"]) == pytest.approx(sorted(100 * printed))
    assert (len(cells), cells["stand_in"].sum(), cells.isna().sum().sum()) == (72, 48, 0)

    cell = cells.set_index(["corpus", "table", "features", "measure"]).loc[
        "farm-ads", 4, "selected", "test_f1"
    ]
    written, rebuilt = (
        committed(f"{prefix}_masks_farm-ads")
        .query("classifier == 'sgd' and mask == 'best ever'")
        .set_index("chosen_by")
        for prefix in ("catak", "catak_reconstruction")
    )
    ours = {
        "literal": written.loc["search", "test_f1"],
        "reconstruction": rebuilt.loc["search", "test_f1"],
        "leaked": rebuilt.loc["search", "leaked_f1"],
        "reconstruction, random": rebuilt.loc["random", "test_f1"],
    }
    assert cell["paper"] == 98.5
    assert list(cell[list(ours)] / 100) == pytest.approx(list(ours.values()))
