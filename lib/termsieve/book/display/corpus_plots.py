"""A picture of a reader's own corpus. Labels and terms are drawn as they are, never as TeX."""

import math
import warnings
from collections.abc import Iterable

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.ticker import MaxNLocator

MOST_PANELS = 30
LONGEST_NAME = 22
_BARS = {
    "documents": {"color": "0.8", "label": "outside the category", "legend": False},
    "documents_in_category": {"color": "C0", "label": "in it", "legend": False},
}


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
            places = np.arange(len(terms))
            # The bar of all documents lies behind that of the category's.
            for column, look in _BARS.items():
                sns.barplot(x=terms[column].to_numpy(), y=places, orient="y", ax=axes, **look)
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
