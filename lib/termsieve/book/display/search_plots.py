"""Plots of the genetic search. Each returns its figure."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from termsieve.book.display.plots import NAMES, panels_of, with_legend

LOOKS: dict[str, dict[str, Any]] = {
    "best ever": {"color": "#000000", "linestyle": "-", "marker": "o"},
    "last generation": {"color": "#332288", "linestyle": "--", "marker": "s"},
    "best of the generation": {"color": "#332288", "linestyle": "--", "marker": "s"},
    "mean of the generation": {"color": "#999999", "linestyle": ":", "marker": "^"},
}


def convergence(
    histories: pd.DataFrame, lines: Mapping[str, str], by: Sequence[str], ylabel: str
) -> Figure:
    """The mean of the runs for each column in `lines`, in a band from the lowest to the highest."""
    figure, panels = panels_of(histories, by, 3, False, height=2.3)
    for axes, rows in panels:
        for column, label in lines.items():
            course = rows.groupby("generation")[column].agg(["mean", "min", "max"])
            look: dict[str, Any] = LOOKS[label] | {"marker": None}
            axes.plot(course["mean"], label=label, linewidth=1.2, **look)
            band: dict[str, Any] = {"color": look["color"], "alpha": 0.12, "linewidth": 0}
            axes.fill_between(course.index, course["min"], course["max"], **band)
        # The first generations decide the result, so they get room.
        axes.set_xscale("symlog", linthresh=1, linscale=0.4)
        axes.xaxis.set_major_formatter("{x:.0f}")
        axes.set(xlabel="generation", ylabel=ylabel, xlim=(0, None))
    return with_legend(figure)


def by_population(table: pd.DataFrame) -> Figure:
    """Test accuracy above and feature count below, ± one standard deviation of the runs."""
    quantities = {"test_accuracy": "test accuracy", "n_features": "features kept"}
    long = pd.concat(table.assign(quantity=name) for name in quantities)
    columns = table["corpus"].nunique()
    figure, panels = panels_of(long, ["quantity", "corpus"], columns, False, height=2.6)
    for axes, rows in panels:
        name, first = rows["quantity"].iloc[0], rows.iloc[0]
        for mask, line in rows.groupby("mask", sort=False):
            x, y, look = line["population"], line[name], LOOKS[mask]
            axes.plot(x, y, label=mask, markersize=4, **look)
            axes.errorbar(x, y, line[f"{name}_sd"], fmt="none", color=look["color"], capsize=2)
        length = f"{first['runs']} runs of {first['generations']} generations"
        axes.set_title(f"{NAMES.get(first['corpus'], first['corpus'])}\n{length}")
        axes.set(xlabel="population", ylabel=quantities[name], xticks=rows["population"].unique())
    return with_legend(figure)
