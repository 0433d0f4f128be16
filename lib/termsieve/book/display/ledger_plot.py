"""The overview's picture: how far our numbers are from every printed one."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from termsieve.book.ledger import CLOSE, ITEMS
from termsieve.book.verdicts import READINGS

_REACH = 20  # points; a larger difference is drawn at the edge
_ROW_HEIGHT = 0.6
_GOLDEN = (5**0.5 - 1) / 2  # its multiples spread the dots of a row evenly


def differences(cells: pd.DataFrame) -> Figure:
    """A row for each table and a dot for each cell, in a panel for each reading."""
    tables = [item for item in ITEMS if item.item in set(cells["item"])]
    row = cells["item"].map({table.item: place for place, table in enumerate(tables)})
    height = row + _ROW_HEIGHT * (np.arange(len(cells)) * _GOLDEN % 1 - 0.5)
    kinds = {
        "other cells": ("#0072B2", ~cells["of_exfcfs"] & ~cells["stand_in"]),
        "ExFCFS": ("#D55E00", cells["of_exfcfs"]),
        "on a stand-in corpus": ("#999933", cells["stand_in"]),
    }
    figure, panels = plt.subplots(1, len(READINGS), figsize=(9.6, 4), sharey=True)
    for axes, reading in zip(panels, READINGS, strict=True):
        axes.axvspan(-CLOSE, CLOSE, color="0.88", linewidth=0)
        gaps = cells[reading].clip(-_REACH, _REACH)
        for (label, (colour, chosen)), marker in zip(kinds.items(), "oD^", strict=True):
            axes.plot(gaps[chosen], height[chosen], marker, color=colour, ms=2.8, label=label)
        close = (cells[reading].abs() <= CLOSE).sum()
        axes.set_title(f"{reading}: {close} of {len(cells)} within {CLOSE} points")
        ticks = np.linspace(-_REACH, _REACH, 5)
        axes.set_xticks(ticks, [f"≤ −{_REACH}", f"−{_REACH // 2}", "0", _REACH // 2, f"≥ {_REACH}"])
        axes.set(xlabel="ours minus the paper's (points)", xlim=(-_REACH - 1, _REACH + 1))
        axes.grid(axis="y", visible=False)
    panels[0].set_yticks(range(len(tables)), [f"{table.item}: {table.content}" for table in tables])
    panels[0].invert_yaxis()
    handles, labels = panels[0].get_legend_handles_labels()
    figure.legend(
        handles[::-1],
        labels[::-1],
        loc="outside lower right",
        ncols=3,
        frameon=False,
        markerscale=2,
    )
    return figure
