"""Plots of the genetic search. Each returns its figure."""

from collections.abc import Mapping
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from termsieve.book.display.plots import NAMES, panels_of, with_legend

LOOKS: dict[str, dict[str, Any]] = {
    "as written": {"color": "#000000", "linestyle": "-", "marker": "o"},
    "as written, best of the generation": {"color": "#999999", "linestyle": ":", "marker": "s"},
    "reconstruction": {"color": "#D55E00", "linestyle": "-", "marker": "D"},
    "search": {"color": "#D55E00", "linestyle": "-", "marker": "D"},
    "random masks of its size": {"color": "#999999", "linestyle": "--", "marker": "^"},
}


def by_reading(histories: pd.DataFrame) -> Figure:
    """Accuracy above and size below, by generation, for the best mask under each reading."""
    quantities = {"accuracy": "accuracy in the search", "size": "features on"}
    figure, panels = _by_quantity(histories, quantities)
    for axes, rows, name in panels:
        for reading, own in rows.groupby("reading", sort=False):
            _course(axes, own, f"best_{name}", str(reading))
        written = rows[rows["reading"] == "as written"]
        _course(axes, written, f"offspring_{name}", "as written, best of the generation")
        # The first generations decide the result as written, so they get room.
        axes.set_xscale("symlog", linthresh=1, linscale=0.4)
        axes.xaxis.set_major_formatter("{x:.0f}")
        axes.set(xlabel="generation", xlim=(0, None))
    return with_legend(figure)


def by_population(table: pd.DataFrame) -> Figure:
    """Test accuracy above and feature count below, ± one standard deviation of the runs."""
    quantities = {"test_accuracy": "test accuracy", "n_features": "features kept"}
    figure, panels = _by_quantity(table[table["mask"] == "best ever"], quantities)
    for axes, rows, name in panels:
        for reading, line in rows.groupby("reading", sort=False):
            _with_bars(axes, line, "population", name, str(reading))
        axes.set(xlabel="population", xticks=rows["population"].unique())
    return with_legend(figure)


def trade_off(table: pd.DataFrame) -> Figure:
    """Test F1 by population, beside chance, with a panel for each search and its evaluations."""
    titled = table.assign(budget=table["evaluations"].map("{:,} evaluations".format))
    figure, panels = panels_of(titled, ["search", "budget"], 3, False)
    for axes, rows in panels:
        _with_bars(axes, rows, "population", "test_f1", "search")
        chance = "random masks of its size"
        axes.plot(rows["population"], rows["random_test_f1"], label=chance, ms=4, **LOOKS[chance])
        axes.set(xscale="log", xlabel="population, and generations below", ylabel="test F1")
        ticks = [f"{row.population}\n{row.generation}" for row in rows.itertuples()]
        axes.set_xticks(rows["population"], ticks)
        axes.xaxis.set_minor_locator(NullLocator())
    return with_legend(figure)


def _by_quantity(
    table: pd.DataFrame, quantities: Mapping[str, str]
) -> tuple[Figure, list[tuple[Axes, pd.DataFrame, str]]]:
    """A row of panels for each quantity, and a column for each corpus."""
    corpora = list(table.groupby("corpus", sort=False))
    size = (min(4.4 * len(corpora), 10), 2.5 * len(quantities))
    figure, grid = plt.subplots(len(quantities), len(corpora), figsize=size, squeeze=False)
    panels = []
    for column, (corpus, rows) in zip(grid.T, corpora, strict=True):
        column[0].set_title(NAMES.get(str(corpus), corpus))
        panels += [(axes, rows, name) for axes, name in zip(column, quantities, strict=True)]
    for axes, label in zip(grid[:, 0], quantities.values(), strict=True):
        axes.set_ylabel(label)
    return figure, panels


def _course(axes: Axes, histories: pd.DataFrame, column: str, label: str) -> None:
    course = histories.groupby("generation")[column].agg(["mean", "min", "max"])
    look: dict[str, Any] = LOOKS[label] | {"marker": None}
    axes.plot(course["mean"], label=label, linewidth=1.2, **look)
    band: dict[str, Any] = {"color": look["color"], "alpha": 0.12, "linewidth": 0}
    axes.fill_between(course.index, course["min"], course["max"], **band)


def _with_bars(axes: Axes, rows: pd.DataFrame, x: str, y: str, label: str) -> None:
    look = LOOKS[label]
    axes.plot(rows[x], rows[y], label=label, markersize=4, **look)
    axes.errorbar(rows[x], rows[y], rows[f"{y}_sd"].fillna(0), fmt="none", color=look["color"])
