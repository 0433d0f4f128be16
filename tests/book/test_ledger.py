import pandas as pd
import pytest

from termsieve._places import BUNDLE
from termsieve.book import ledger


def test_the_index_points_to_files():
    for item in ledger.ITEMS:
        assert (BUNDLE / "notebooks" / f"{item.notebook}.ipynb").is_file(), item
        assert not item.output or (BUNDLE / "outputs" / item.output).is_file(), item


def test_a_cell_goes_to_the_first_reading_within_two_points(monkeypatch):
    nam = pd.DataFrame(
        {
            "table": 5,
            "method": "CHI",
            "paper": 50.0,
            "literal": [52.0, 48.5, 52.1, 40.0],
            "reconstruction": [60.0, 50.0, 48.0, 47.0],
        }
    )
    catak = pd.DataFrame(
        {"table": [2], "paper": 90.0, "literal": 80.0, "reconstruction": 91.0, "stand_in": True}
    )
    monkeypatch.setattr(ledger.nam_tables, "printed_cells", lambda book: nam)
    monkeypatch.setattr(ledger.catak_tables, "printed_cells", lambda book: catak)
    counts = ledger.counts(ledger.cells(None))
    assert counts["cells"].to_numpy().tolist() == [[2, 1, 1], [0, 1, 0], [2, 2, 1]]
    assert counts["mean absolute difference"].loc["Nam Table 5"].tolist() == pytest.approx(
        [3.9, 3.8]
    )
