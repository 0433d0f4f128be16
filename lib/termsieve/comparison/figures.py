"""The pictures of a comparison. Names are drawn as they are, never as TeX."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator

from termsieve.comparison.looks import looks

_AS_TEXT: Any = {"text.parse_math": False}
_LONGEST_TITLE = 32
_TICK_RATIO = 1.9  # of neighbouring sizes whose labels do not touch

Title = Callable[[str, object], str]  # from a column's name and its value in the panel


def _value(column: str, key: object) -> str:
    return str(key)


def curves(
    table: pd.DataFrame,
    y: str,
    by: Sequence[str],
    *,
    ylabel: str,
    xlabel: str = "terms kept, k",
    band: tuple[str, str] | None = None,
    columns: int = 2,
    share: bool | str = False,
    title: Title = _value,
) -> Figure:
    """`y` against `k`: a line for each `method`, and a panel for each group of `by`."""
    with plt.rc_context(_AS_TEXT):
        figure, panels = panels_of(table, by, columns, share, title=title)
        styles = looks(table["method"])
        for axes, rows in panels:
            for method, line in rows.groupby("method", sort=False):
                look = styles[str(method)]
                axes.plot(line["k"], line[y], label=method, ms=4, **look)
                if band:
                    low, high = line[band[0]], line[band[1]]
                    axes.fill_between(line["k"], low, high, color=look["color"], alpha=0.12, lw=0)
            axes.set(xscale="log", xlabel=xlabel, ylabel=ylabel)
            ticks = _spaced(rows["k"])
            axes.set_xticks(ticks, [str(tick) for tick in ticks])
            axes.xaxis.set_minor_locator(NullLocator())
        return with_legend(figure)


def critical_difference(ranks: pd.Series, tests: pd.DataFrame, alpha: float) -> Figure:
    """The average ranks on a line, with a bar across methods that no test tells apart."""
    from scikit_posthocs import critical_difference_diagram  # slow to import

    p_values = pd.DataFrame(1.0, ranks.index, ranks.index)
    for method, other, p_value in tests[["method", "other", "p_holm"]].to_numpy():
        p_values.loc[method, other] = p_values.loc[other, method] = p_value
    with plt.rc_context(_AS_TEXT):
        figure, axes = plt.subplots(figsize=(8, 1.2 + 0.2 * len(ranks)), layout="constrained")
        critical_difference_diagram(
            ranks,
            p_values,
            alpha=alpha,
            ax=axes,
            label_fmt_left="{label}  {rank:.2f} ",
            label_fmt_right=" {rank:.2f}  {label}",
            label_props={"backgroundcolor": "white"},
            color_palette={name: look["color"] for name, look in looks(ranks.index).items()},
        )
        plt.setp(axes.texts, color="0.1")  # some methods' colours are too pale to read
        axes.grid(visible=False)
        axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
        axes.set_title("Average rank; a bar joins methods that the tests do not tell apart")
    return figure


def panels_of(
    table: pd.DataFrame,
    by: Sequence[str],
    columns: int,
    share: bool | str,
    height: float = 3.0,
    title: Title = _value,
) -> tuple[Figure, Iterator[tuple[Axes, pd.DataFrame]]]:
    """A figure with a titled panel for each group of `by`, and each panel with its rows."""
    groups = list(table.groupby(list(by), sort=False))
    columns = min(columns, len(groups))
    rows = -(-len(groups) // columns)
    width = min(max(4.4 * columns, 6), 10)
    figure = plt.figure(figsize=(width, height * rows), layout="constrained")
    grid = figure.subplots(rows, columns, sharey=share, squeeze=False).ravel()  # type: ignore
    for axes in grid[len(groups) :]:
        axes.remove()
    for axes, (keys, _) in zip(grid, groups, strict=False):
        parts = [title(*pair) for pair in zip(by, keys, strict=True)]
        axes.set_title((",\n" if sum(map(len, parts)) > _LONGEST_TITLE else ", ").join(parts))
    return figure, zip(grid, (group for _, group in groups), strict=False)


def with_legend(figure: Figure) -> Figure:
    """One legend under all panels, with as many columns as fit."""
    lines = {str(line.get_label()): line for axes in figure.axes for line in axes.get_lines()}
    lines = {label: line for label, line in lines.items() if not label.startswith("_child")}
    inches_an_entry = 0.6 + 0.075 * max(map(len, lines), default=0)
    columns = max(int(figure.get_figwidth() / inches_an_entry), 1)
    figure.legend(lines.values(), lines, loc="outside lower center", ncols=columns, frameon=False)
    return figure


def _spaced(sizes: pd.Series) -> list[int]:
    """Sizes far enough apart for their labels to fit on a logarithmic axis."""
    ticks: list[int] = []
    for size in sorted(set(sizes), reverse=True):
        if not ticks or size <= ticks[-1] / _TICK_RATIO:
            ticks.append(int(size))
    return ticks
