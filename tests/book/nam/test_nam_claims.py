"""Each rule must be able to pass and to fail."""

import pandas as pd
import pytest

from termsieve.book import Book
from termsieve.book.nam import nam_claims, nam_results, nam_tables
from termsieve.book.nam.readings import BASELINES
from termsieve.book.store import load_table, save_table


def rivals(lead, margin):
    """One column in which each rival has this lead over both proposed filters."""
    pairs = [(method, other) for method in BASELINES for other in ("FCFS", "ExFCFS")]
    table = pd.DataFrame([*pairs, ("FCFS", "ExFCFS")], columns=["method", "other"])
    table = table.assign(corpus="x", measure="macro_f1", n_terms=20, category="ship")
    return table.assign(lead=lead, low=lead - margin, high=lead + margin)


def rare_categories_gain(table, separation=1):
    places = {"corpus": "x", "category": ["ship", "earn"], "separation": [separation, 2]}
    return nam_claims.rare_categories_gain(table, pd.DataFrame(places))


RULES = [
    nam_claims.exfcfs_is_best,
    nam_claims.fcfs_is_second,
    rare_categories_gain,
    nam_claims.best_reduction_rate,
]


@pytest.mark.parametrize("rule", RULES)
def test_a_rule_passes_fails_or_cannot_tell(rule):
    assert rule(rivals(-2, 1)).verdict == "reproduced"
    assert rule(rivals(2, 1)).verdict == "not reproduced"
    assert rule(rivals(2, 3)).verdict == "inconclusive"


@pytest.mark.parametrize("rule", RULES)
def test_one_lost_comparison_loses_its_case(rule):
    table = rivals(-2, 1)
    table.loc[table["method"] == "IG", ["lead", "low", "high"]] += 4
    assert rule(table).verdict == "not reproduced"


def test_exfcfs_must_beat_fcfs_only_on_poorly_separated_categories():
    table = rivals(-2, 1)
    table.loc[table["method"] == "FCFS", ["lead", "low", "high"]] += 4
    assert rare_categories_gain(table, separation=1).verdict == "not reproduced"
    assert rare_categories_gain(table, separation=3).verdict == "reproduced"


@pytest.mark.parametrize(("sign", "verdict"), [(1, "reproduced"), (-1, "not reproduced")])
def test_fcfs_must_lose_only_to_exfcfs(sign, verdict):
    table = pd.DataFrame({"other_method": ["CHI", "ExFCFS"], "lead": [-2 * sign, 2 * sign]})
    table = table.assign(corpus="x", measure="macro_f1", terms="only_other", low=table["lead"] - 1)
    assert nam_claims.own_terms_are_better(table.assign(high=table["lead"] + 1)).verdict == verdict


def test_the_rules_on_the_printed_tables():
    assert nam_claims.verdicts_on_paper() == {
        "N1": "reproduced. It holds in 52 of 52 columns.",
        # OCFS is above FCFS at five of Ohsumed's sizes.
        "N2": "partly. It holds in 21 of 26 columns. In Micro-F1 it holds in 10 of 26.",
        "N3": "not testable here",
        "N4": "reproduced. It holds in 9 of 10 contests. In Macro-F1 alone it holds in 10 of 10.",
        "N5": "reproduced. It holds in 4 of 4 rankings.",
    }


def test_every_printed_cell_and_claim_has_both_readings(tmp_path):
    book = Book(output_dir=tmp_path)
    cells = nam_tables.printed_cells(book)
    assert cells.groupby("table").size().to_dict() == {5: 78, 6: 78, 7: 78, 8: 78, 9: 60}
    assert cells[["paper", "literal", "reconstruction"]].notna().all(axis=None)
    assert [(one.claim, one.reading) for one in nam_claims.verdicts(book)] == [
        (f"N{number}", reading)
        for number in range(1, 6)
        for reading in ("as written", "reconstruction")
    ]


def test_a_run_with_another_merge_does_not_enter_the_ledger(tmp_path):
    book = Book(output_dir=tmp_path)
    committed = nam_results.stored_results(book, "f1")
    table, record = book.stored("nam_f1_reuters").assign(percent=0), book.records["nam_f1_reuters"]
    save_table(
        tmp_path / "tables", "nam_f1_reuters", table, record | {"settings": {"merge": "max"}}
    )
    assert load_table(tmp_path / "tables", "nam_f1_reuters")[0]["percent"].eq(0).all()
    pd.testing.assert_frame_equal(nam_results.stored_results(book, "f1"), committed)
