"""Plots of tidy result tables. Each returns its figure."""

from collections.abc import Iterator, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from termsieve.book.display.style import COLOURS, DASHES, MARKERS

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


def curves(
    table: pd.DataFrame,
    y: str,
    by: Sequence[str],
    *,
    ylabel: str = "F1 (%)",
    xlabel: str = "terms kept, L",
    band: tuple[str, str] | None = None,
    columns: int = 2,
    share: bool | str = False,
) -> Figure:
    """`y` against `n_terms`, a line for each `method` and a panel for each group of `by`."""
    figure, panels = panels_of(table, by, columns, share)
    for axes, rows in panels:
        for method, line in rows.groupby("method", sort=False):
            look: dict[str, Any] = {"color": COLOURS[method], "marker": MARKERS[method]}
            axes.plot(line["n_terms"], line[y], label=method, dashes=DASHES[method], ms=4, **look)
            if band:
                low, high = line[band[0]], line[band[1]]
                axes.fill_between(line["n_terms"], low, high, color=look["color"], alpha=0.12, lw=0)
        axes.set(xscale="log", xlabel=xlabel, ylabel=ylabel)
        ticks = _spaced(rows["n_terms"])
        axes.set_xticks(ticks, [str(tick) for tick in ticks])
        axes.xaxis.set_minor_locator(NullLocator())
    return with_legend(figure)


def beside_paper(cells: pd.DataFrame) -> Figure:
    """Our curves on the left and the paper's on the right, a row for each measure."""
    long = cells.melt(["measure", "method", "n_terms"], ["ours", "paper"], "source", "percent")
    long = long.sort_values("measure", kind="stable")
    return curves(long, "percent", ["measure", "source"], share="row")


def leads(
    table: pd.DataFrame, y: str, by: Sequence[str], xlabel: str, *, columns: int = 2
) -> Figure:
    """Each row's `lead` with its interval, against a line at zero. Filled: it excludes zero."""
    figure, panels = panels_of(table, by, columns, "row", height=0.9 + 0.22 * table[y].nunique())
    for axes, rows in panels:
        for place, (_, row) in enumerate(rows.iterrows()):
            colour = COLOURS.get(row["method"], "0.2")
            clear = row["low"] > 0 or row["high"] < 0
            axes.plot([row["low"], row["high"]], [place, place], color=colour)
            marker = MARKERS.get(row["method"], "o")
            axes.plot(row["lead"], place, marker, color=colour, mfc=colour if clear else "white")
        axes.axvline(0, color="black", linewidth=0.8)
        axes.set(yticks=range(len(rows)), yticklabels=rows[y], ylim=(len(rows) - 0.5, -0.5))
        axes.set(xlabel=xlabel, ylabel=y if axes in figure.axes[::columns] else "")
    return figure


def bars(table: pd.DataFrame, x: str, y: str, ylabel: str) -> Figure:
    """A group of bars for each value of `x`, one bar for each `method`."""
    figure, axes = plt.subplots(figsize=(8.4, 3.2))
    sns.barplot(table, x=x, y=y, hue="method", palette=COLOURS, saturation=1, ax=axes)
    for group, hatch in zip(axes.containers, _HATCHES, strict=False):
        plt.setp(group, hatch=hatch)
    legend = axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    for patch, hatch in zip(legend.get_patches(), _HATCHES, strict=False):
        patch.set_hatch(hatch)
    axes.set_ylabel(ylabel)
    return figure


def heatmap(table: pd.DataFrame, label: str, decimals: int = 2, signed: bool = False) -> Figure:
    """A table with its numbers, shaded; `signed` centres the shades on zero."""
    size = (min(2.6 + 0.62 * table.shape[1], 9.5), 1.1 + 0.3 * table.shape[0])
    figure, axes = plt.subplots(figsize=size)
    reach = np.nanmax(table.abs().to_numpy())
    shades = {"cmap": "vlag", "vmin": -reach, "vmax": reach} if signed else {"cmap": "Blues"}
    form = f"{'+' if signed else ''}.{decimals}f"
    sns.heatmap(
        table, annot=True, fmt=form, linewidths=0.5, cbar_kws={"label": label}, ax=axes, **shades
    )
    axes.tick_params(axis="y", rotation=0)
    axes.set(xlabel=table.columns.name or "term")
    return figure


def panels_of(
    table: pd.DataFrame, by: Sequence[str], columns: int, share: bool | str, height: float = 3.0
) -> tuple[Figure, Iterator[tuple[Axes, pd.DataFrame]]]:
    """A figure with a titled panel for each group of `by`, and each panel with its rows."""
    groups = list(table.groupby(list(by), sort=False))
    columns = min(columns, len(groups))
    rows = -(-len(groups) // columns)
    size = (min(4.4 * columns, 10), height * rows)
    figure = plt.figure(figsize=size)
    grid = figure.subplots(rows, columns, sharey=share, squeeze=False).ravel()  # type: ignore
    for axes in grid[len(groups) :]:
        axes.remove()
    for axes, (keys, _) in zip(grid, groups, strict=False):
        parts = [_title(*pair) for pair in zip(by, keys, strict=True)]
        axes.set_title((",\n" if sum(map(len, parts)) > 32 else ", ").join(parts))
    return figure, zip(grid, (group for _, group in groups), strict=False)


def _title(column: str, key: object) -> str:
    return f"L = {key}" if column == "n_terms" else NAMES.get(str(key), str(key))


def _spaced(sizes: pd.Series) -> list[int]:
    """Sizes far enough apart for their labels to fit on a logarithmic axis."""
    ticks: list[int] = []
    for size in sorted(set(sizes), reverse=True):
        if not ticks or size <= ticks[-1] / 1.6:
            ticks.append(int(size))
    return ticks


def with_legend(figure: Figure) -> Figure:
    """One legend under all panels."""
    lines = {str(line.get_label()): line for axes in figure.axes for line in axes.get_lines()}
    lines = {label: line for label, line in lines.items() if not label.startswith("_")}
    figure.legend(lines.values(), lines, loc="outside lower center", ncols=6, frameon=False)
    return figure
