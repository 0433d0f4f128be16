"""Twelve invented headlines, few enough to check every score by eye."""

import pandas as pd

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


def toy_corpus() -> pd.DataFrame:
    """Documents × terms counts, indexed by each document's category."""
    counts = [[text.split().count(term) for term in TERMS] for _, text in _DOCUMENTS]
    labels = pd.Index([category for category, _ in _DOCUMENTS], name="category")
    return pd.DataFrame(counts, index=labels, columns=list(TERMS))
