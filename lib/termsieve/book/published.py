"""The numbers that the two papers print."""

import pandas as pd

from termsieve._places import BUNDLE


def published(name: str) -> pd.DataFrame:
    """A file of `data/published/`, such as "nam2015_f1", with one row for each printed cell."""
    return pd.read_csv(BUNDLE / "data" / "published" / f"{name}.csv")
