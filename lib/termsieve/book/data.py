"""The book's small tables: the numbers that the papers print, and a corpus to check by eye."""

import pandas as pd

from termsieve._places import BUNDLE

TERMS = ("profit", "share", "wheat", "tonne", "port", "strike", "year", "said")
_DOCUMENTS = (
    ("earn", "profit profit share year said"),
    ("earn", "profit share share year said said"),
    ("earn", "profit profit profit said"),
    ("earn", "profit share year said said"),
    ("earn", "profit profit said said"),
    ("earn", "profit share said"),
    ("grain", "wheat wheat wheat tonne said"),
    ("grain", "wheat wheat tonne year said said"),
    ("grain", "wheat wheat wheat tonne port said"),
    ("grain", "wheat wheat tonne year said"),
    ("ship", "port port strike year said"),
    ("ship", "port tonne tonne tonne wheat said"),
)


def published(name: str) -> pd.DataFrame:
    """A file of `data/published/`, such as "nam2015_f1", with one row for each printed cell."""
    return pd.read_csv(BUNDLE / "data" / "published" / f"{name}.csv")


def toy_corpus() -> pd.DataFrame:
    """The counts of twelve invented headlines, indexed by each one's category."""
    counts = [[text.split().count(term) for term in TERMS] for _, text in _DOCUMENTS]
    labels = pd.Index([category for category, _ in _DOCUMENTS], name="category")
    return pd.DataFrame(counts, index=labels, columns=list(TERMS))
