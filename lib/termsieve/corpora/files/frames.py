"""A pandas DataFrame in place of a file."""

from collections.abc import Iterator

import pandas as pd

from termsieve.corpora.files.layout import Layout, Row


def read_frame(frame: pd.DataFrame, layout: Layout, where: str) -> Iterator[Row]:
    """The wanted columns; or all of them, if no label is wanted. Rows count from 0."""
    places = layout.places(list(map(str, frame.columns)), where)
    if layout.columns("label"):
        frame = frame.iloc[:, sorted(set(places))]
    names = tuple(map(str, frame.columns))
    for number, values in enumerate(frame.itertuples(index=False, name=None)):
        yield Row(f"{where}, row {number}", names, values)
