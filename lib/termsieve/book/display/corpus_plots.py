"""Pictures of a reader's own corpus. Labels and terms are drawn as they are, never as TeX."""

import math
import warnings
from collections.abc import Iterable
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.ticker import MaxNLocator

from termsieve.book.display.style import COLOURS, DASHES, MARKERS
from termsieve.book.own_corpus import ALL_TERMS

MOST_PANELS = 30
LONGEST_NAME = 22
_NAMES = {name.lower(): name for name in COLOURS} | {"odds": "Odds ratio"}


def method_name(method: str) -> str:
    """A method's name as the book prints it."""
    return _NAMES.get(method, method)


def curve_table(summary: pd.DataFrame) -> pd.DataFrame:
    """Methods × sizes, each cell the mean over the folds."""
    selections = summary[summary["method"] != ALL_TERMS].astype({"k": int})
    table = selections.pivot_table("mean", "method", "k", sort=False)
    return table.rename(index=method_name).round(1)


def plot_curves(summary: pd.DataFrame, choice: pd.Series, measure: str) -> Figure:
    """Held-out F1 against k, with one standard error either side, and the choice ringed."""
    figure, axes = plt.subplots(figsize=(7.5, 4.2))
    for method, curve in summary.groupby("method", sort=False):
        if method == ALL_TERMS:
            axes.axhline(curve["mean"].item(), color="0.4", linewidth=1, label="All terms")
            continue
        name = method_name(method)
        look: dict[str, Any] = {
            "color": COLOURS[name],
            "marker": MARKERS[name],
            "dashes": DASHES[name] or (),
        }
        axes.plot(curve["k"], curve["mean"], label=name, markersize=6, **look)
        low, high = curve["mean"] - curve["error"], curve["mean"] + curve["error"]
        axes.fill_between(curve["k"], low, high, color=COLOURS[name], alpha=0.1, linewidth=0)
    ring: dict[str, Any] = {"s": 260, "facecolors": "none", "edgecolors": "black", "zorder": 5}
    axes.scatter(choice["k"], choice["mean"], label="Recommended", **ring)
    sizes = np.unique(summary["k"][np.isfinite(summary["k"])]).astype(int)
    axes.set_xscale("log")
    axes.set_xticks(sizes, map(str, sizes))
    axes.minorticks_off()
    title = measure.capitalize().replace("_f1", "-F1")
    axes.set(xlabel="Terms kept, k", ylabel=f"Held-out {title} (%)")
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), labelspacing=1, frameon=False)
    return figure


def plot_top_terms(report: pd.DataFrame, most: int = 6) -> Figure:
    """For each category, its best terms, and who holds each: its documents, and the others."""
    top = report.groupby("category", sort=False).head(most)
    largest = top.groupby("category")["category_size"].first().nlargest(MOST_PANELS).index
    across = min(len(largest), 4 if len(largest) % 3 else 3)
    down = math.ceil(len(largest) / across)
    fonts, lacking = _fonts_for([*top["readable"], *largest])
    if lacking:
        warnings.warn(
            "No installed font has all the characters of these terms and labels, so ranks in the "
            "table of terms stand in for them. Install a font for the script, such as Noto Sans.",
            stacklevel=2,
        )

    def drawn(text: str, stand_in: str) -> str:
        if not lacking.isdisjoint(map(ord, text)):
            return stand_in
        return text if len(text) <= LONGEST_NAME else text[: LONGEST_NAME - 1] + "…"

    with plt.rc_context({"text.parse_math": False, "font.family": fonts}):
        figure, grid = plt.subplots(
            down,
            across,
            figsize=(max(2.6 * across, 5), 0.7 + 1.7 * down),
            squeeze=False,
            layout="constrained",
        )
        for axes, category in zip(grid.flat, largest, strict=False):
            terms = top[top["category"] == category]
            places, inside = np.arange(len(terms)), terms["documents_in_category"]
            axes.barh(places, inside, color=sns.color_palette()[0], label="in the category")
            outside = terms["documents"] - inside
            axes.barh(places, outside, left=inside, color="0.8", label="outside it")
            ranks = [f"rank {rank}" for rank in terms["rank"]]
            axes.set_yticks(places, list(map(drawn, terms["readable"], ranks)))
            axes.set_ylim(most - 0.5, -0.5)
            title = drawn(category, f"as {ranks[0]}")
            axes.set_title(f"{title} ({terms['category_size'].iloc[0]:,})")
            axes.xaxis.set_major_locator(MaxNLocator(4, integer=True))
            axes.grid(axis="y", visible=False)
        for axes in grid.flat[len(largest) :]:
            axes.remove()
        figure.supxlabel("Documents that hold the term", fontsize="medium")
        handles = grid.flat[0].get_legend_handles_labels()
        figure.legend(*handles, loc="outside upper center", ncols=2, frameon=False)
        # Lay the panels out once, and not again for each format that is saved.
        ConstrainedLayoutEngine().execute(figure)
        figure.set_layout_engine("none")
    return figure


def _fonts_for(texts: Iterable[str]) -> tuple[list[str], set[int]]:
    """The usual font, then installed ones for what it lacks; and the characters that none has."""
    families = list(plt.rcParams["font.family"])
    usual = font_manager.get_font(font_manager.findfont(font_manager.FontProperties()))
    lacking = set(map(ord, "".join(texts))) - usual.get_charmap().keys()
    for font in font_manager.fontManager.ttflist:
        if not lacking:
            break
        covered = lacking & font_manager.get_font(font.fname).get_charmap().keys()
        if covered and not font.name.startswith("Last Resort"):
            families.append(font.name)
            lacking -= covered
    return families, lacking
