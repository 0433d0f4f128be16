"""The pictures that introduce the three classifiers and the genetic search."""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.special import expit

_SMALL = (5.4, 2.9)


def separating_plane(points: np.ndarray, signs: np.ndarray, w: np.ndarray, b: float) -> Figure:
    """Two classes of points in a plane, the line w · x + b = 0, and its margin."""
    figure, axes = plt.subplots(figsize=(7.0, 3.6))
    for sign, marker in ((1, "o"), (-1, "s")):
        axes.plot(*points[signs == sign].T, marker, label=f"y = {sign:+d}".replace("-", "−"))
    reach = 1.1 * abs(points).max()
    ends = np.array([-reach, reach])
    middle, upper, lower = ((level - b - w[0] * ends) / w[1] for level in (0, 1, -1))
    axes.plot(ends, middle, color="black", label="w · x + b = 0")
    axes.fill_between(
        ends, lower, upper, color="0.5", alpha=0.15, label="the margin, from −1 to +1"
    )
    # An arrow along w, from one edge of the margin to the other.
    tail, head = ((level - b) * w / (w @ w) for level in (-1, 1))
    axes.annotate(
        "", tuple(head), tuple(tail), arrowprops={"arrowstyle": "<->", "shrinkA": 0, "shrinkB": 0}
    )
    axes.annotate("2 / ‖w‖", tuple(tail), xytext=(-34, 12), textcoords="offset points")
    axes.set(xlim=ends, ylim=ends, aspect="equal", xlabel="feature 1", ylabel="feature 2")
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return figure


def sigmoid(outputs: np.ndarray, is_positive: np.ndarray) -> Figure:
    """MaxEnt's probability, and the share of positive rows among those with the same output."""
    groups = pd.Series(is_positive).groupby(outputs.round(6)).agg(["mean", "size"])
    figure, axes = plt.subplots(figsize=_SMALL)
    line = np.linspace(outputs.min(), outputs.max(), 100)
    axes.plot(line, expit(line), color="black", label="the model")
    areas = 6 * np.sqrt(groups["size"])
    axes.scatter(groups.index, groups["mean"], areas, alpha=0.6, label="the articles")
    axes.set(xlabel="output, w · x + b", ylabel="P(y = +1)")
    axes.legend(loc="lower right")
    return figure


def descents(risks: Mapping[str, Sequence[float]]) -> Figure:
    """The risk after each pass over the rows, for each way to descend."""
    figure, axes = plt.subplots(figsize=_SMALL)
    for (name, risk), marker in zip(risks.items(), "os", strict=True):
        axes.plot(risk, marker=marker, label=name)
    axes.set(xlabel="passes over the rows", ylabel="empirical risk", ylim=(0, None))
    axes.legend()
    return figure


def chromosome(genes: np.ndarray, terms: Sequence[str], threshold: float) -> Figure:
    """A bar for each gene, the threshold, and above them the mask."""
    figure, axes = plt.subplots(figsize=(8.4, 2.8))
    places, on = np.arange(len(genes)), genes >= threshold
    axes.bar_label(axes.bar(places, genes, color=np.where(on, "C0", "0.75")), fmt="%.2f")
    axes.axhline(threshold, color="black", linestyle="--")
    axes.annotate("threshold", (len(genes) - 0.5, threshold), (0, 3), textcoords="offset points")
    for place, bit in enumerate(on):
        box = {"boxstyle": "square,pad=0.5", "facecolor": "C0" if bit else "white", "ec": "black"}
        ink = "white" if bit else "black"
        axes.text(place, 1.1, f"{bit:d}", ha="center", va="center", color=ink, bbox=box)
    axes.text(len(genes) - 0.5, 1.1, "mask", va="center")
    axes.set(xticks=places, xticklabels=terms, yticks=[0, 0.5, 1], ylabel="gene", ylim=(0, 1.25))
    axes.set_xlim(-0.6, len(genes) + 0.6)
    axes.grid(False)
    return figure


def objectives(sizes: pd.Series, f1: pd.Series, fitness: Mapping[str, pd.Series]) -> Figure:
    """A panel for each fitness of the same masks, with their F1 and a star on the winner."""
    figure = plt.figure(figsize=(3.0 * len(fitness) + 0.6, 3.0))
    for axes, (title, values) in zip(
        figure.subplots(1, len(fitness), squeeze=False)[0], fitness.items(), strict=True
    ):
        best = values.idxmax()
        axes.plot(sizes, values, "o-", label="fitness")
        axes.plot(sizes, f1, "--", color="black", label="F1")
        axes.plot(sizes[best], values[best], "*", color="C1", markersize=14, label="winner")
        axes.set(xscale="log", xlabel="features, n", title=f"{title}\nwinner: n = {sizes[best]:,}")
        axes.minorticks_off()
    figure.axes[0].legend()
    figure.axes[0].set_ylabel("fitness")
    return figure


def shares(formula: pd.Series, measured: pd.Series, printed: float) -> Figure:
    """The share of features that are on, by generation, beside the paper's share."""
    figure, axes = plt.subplots(figsize=_SMALL)
    axes.plot(100 * measured, linewidth=4, alpha=0.5, label="a search on Farm-Ads")
    axes.plot(100 * formula, color="black", label="the formula")
    axes.axhline(100 * printed, color="C1", linestyle="--", label="the printed sizes")
    axes.set(xlabel="generation", ylabel="features on (%)", ylim=(0, 52))
    axes.legend(loc="lower right")
    return figure
