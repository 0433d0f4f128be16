"""Plots of tidy result tables. Each returns its figure."""

from collections.abc import Iterator, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from termsieve.comparison import figures
from termsieve.comparison.looks import looks

NAMES = {
    "macro_f1": "Macro-F1",
    "micro_f1": "Micro-F1",
    "reuters": "Reuters",
    "ohsumed": "Ohsumed",
    "reuters-binary": "reuters-binary (bundled)",
    "svm": "SVM",
    "maxent": "MaxEnt",
    "sgd": "SGD",
    "farm-ads": "Farm-Ads",
    "news20-rebuilt": "news20-rebuilt (stand-in)",
    "rcv1-sample": "rcv1-sample (stand-in)",
}
_HATCHES = ("", "///", "...", "xxx", "\\\\\\", "---")
_GROUP_WIDTH = 0.8
_LUMINANCE = np.array([0.2126, 0.7152, 0.0722])  # of red, green and blue
_LETTERS_AN_INCH = 12
_CELL_TEXT: dict[str, Any] = {"ha": "center", "va": "center", "in_layout": False}


def curves(
    table: pd.DataFrame,
    y: str,
    by: Sequence[str],
    *,
    ylabel: str = "F1 (%)",
    xlabel: str = "terms kept, L",
    **options: Any,
) -> Figure:
    """`figures.curves` in the book's words. The sizes are in a column `k` or `n_terms`."""
    table = table.rename(columns={"n_terms": "k"})
    return figures.curves(table, y, by, ylabel=ylabel, xlabel=xlabel, title=_title, **options)


def leads(
    table: pd.DataFrame, y: str, by: Sequence[str], xlabel: str, *, columns: int = 2
) -> Figure:
    """Each row's `lead` with its interval, against a line at zero. Filled: it excludes zero."""
    figure, panels = panels_of(table, by, columns, "row", height=0.9 + 0.22 * table[y].nunique())
    styles = looks(table["method"])
    for axes, rows in panels:
        for place, (_, row) in enumerate(rows.iterrows()):
            colour = styles[row["method"]]["color"]
            clear = row["low"] > 0 or row["high"] < 0
            axes.plot([row["low"], row["high"]], [place, place], color=colour)
            marker = styles[row["method"]]["marker"]
            axes.plot(row["lead"], place, marker, color=colour, mfc=colour if clear else "white")
        axes.axvline(0, color="black", linewidth=0.8)
        axes.set(yticks=range(len(rows)), yticklabels=rows[y], ylim=(len(rows) - 0.5, -0.5))
        axes.set(xlabel=xlabel, ylabel=y if axes in figure.axes[::columns] else "")
    return figure


def bars(table: pd.DataFrame, x: str, y: str, ylabel: str) -> Figure:
    """A group of bars for each value of `x`, one bar for each `method`."""
    figure, axes = plt.subplots(figsize=(8.4, 3.2))
    heights = table.pivot_table(y, x, "method", sort=False, observed=True)
    width = _GROUP_WIDTH / heights.shape[1]
    starts = np.arange(len(heights)) - _GROUP_WIDTH / 2
    for place, (method, look) in enumerate(looks(heights.columns).items()):
        hatch = _HATCHES[place % len(_HATCHES)]
        bar = {"color": look["color"], "edgecolor": "white", "hatch": hatch, "align": "edge"}
        axes.bar(starts + place * width, heights[method], width, label=method, **bar)
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    axes.set(xticks=range(len(heights)), xticklabels=heights.index, xlabel=x, ylabel=ylabel)
    axes.grid(False, axis="x")
    return figure


def heatmap(table: pd.DataFrame, label: str, decimals: int = 2, signed: bool = False) -> Figure:
    """A table with its numbers, shaded; `signed` centres the shades on zero."""
    size = (min(2.6 + 0.62 * table.shape[1], 9.5), 1.1 + 0.3 * table.shape[0])
    figure, axes = plt.subplots(figsize=size)
    values = table.to_numpy(dtype=float)
    reach = np.nanmax(abs(values))
    shades = {"cmap": "RdBu_r", "vmin": -reach, "vmax": reach} if signed else {"cmap": "Blues"}
    mesh = axes.pcolormesh(values, edgecolors="white", linewidth=0.5, **shades)
    figure.colorbar(mesh, label=label).outline.set_visible(False)  # type: ignore[operator]
    form = f"{'+' if signed else ''}.{decimals}f"
    dark = mesh.to_rgba(values)[..., :3] @ _LUMINANCE < 0.5
    for row, column in np.argwhere(~np.isnan(values)):
        ink = "white" if dark[row, column] else "0.15"
        number = format(values[row, column], form)
        axes.text(column + 0.5, row + 0.5, number, color=ink, **_CELL_TEXT)
    rows, columns = ([_joined(name) for name in names] for names in table.axes)
    crowded = max(map(len, columns)) * len(columns) > _LETTERS_AN_INCH * (size[0] - 2)
    axes.set_xticks(np.arange(len(columns)) + 0.5, columns, rotation=90 if crowded else 0)
    axes.set_yticks(np.arange(len(rows)) + 0.5, rows)
    axes.set(xlabel=table.columns.name or "term", ylabel=table.index.name, ylim=(len(rows), 0))
    axes.set_frame_on(False)
    axes.grid(False)
    return figure


def panels_of(
    table: pd.DataFrame, by: Sequence[str], columns: int, share: bool | str, height: float = 3.0
) -> tuple[Figure, Iterator[tuple[Axes, pd.DataFrame]]]:
    """`figures.panels_of`, with the book's names in the titles."""
    return figures.panels_of(table, by, columns, share, height, _title)


def _joined(name: object) -> str:
    return ", ".join(map(str, name)) if isinstance(name, tuple) else str(name)


def _title(column: str, key: object) -> str:
    return f"L = {key}" if column in ("k", "n_terms") else NAMES.get(str(key), str(key))


with_legend = figures.with_legend
