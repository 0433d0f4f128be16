"""One look for every figure: a method keeps its colour, marker and dashes throughout."""

from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from termsieve._files import atomic_path

_SOLID, _DASHED, _DOTTED, _MIXED, _LONG = "", (4, 1.5), (1, 1.2), (4, 1.2, 1, 1.2), (8, 2)

# Colours that stay apart for colour-blind readers; markers and dashes carry a grey print.
_LOOKS: dict[str, tuple[str, str, Any]] = {
    "CHI": ("#0072B2", "s", _DASHED),
    "IG": ("#56B4E9", "v", _DOTTED),
    "CMFS": ("#009E73", "^", _MIXED),
    "OCFS": ("#CC79A7", "D", _LONG),
    "FCFS": ("#E69F00", "P", _DASHED),
    "ExFCFS": ("#D55E00", "o", _SOLID),
    "DF": ("#999999", "X", _DOTTED),
    "DIA": ("#8C6D31", "<", _MIXED),
    "BNS": ("#44AA99", ">", _LONG),
    "Gini": ("#999933", "p", _DASHED),
    "DFS": ("#882255", "h", _DOTTED),
    "Odds ratio": ("#AA4499", "d", _MIXED),
    "GSS": ("#117733", "H", _LONG),
    "NGL": ("#6699CC", "8", _DASHED),
    "Round robin": ("#661100", "<", _DOTTED),
    "Greedy": ("#000000", "*", _SOLID),
    "Genetic": ("#332288", "X", _MIXED),
    "Genetic (paper)": ("#777777", "d", _DOTTED),
    "sklearn chi2": ("#88CCEE", "s", _DOTTED),
    "sklearn MI": ("#DDCC77", "v", _LONG),
    "sklearn L1": ("#CC6677", "^", _DASHED),
    "sklearn RFE": ("#228833", "D", _MIXED),
}
COLOURS = {method: look[0] for method, look in _LOOKS.items()}
MARKERS = {method: look[1] for method, look in _LOOKS.items()}
DASHES = {method: look[2] for method, look in _LOOKS.items()}


def apply() -> None:
    """Set the look of figures, and let tables show all their cells, so that nbval sees them."""
    sns.set_theme(
        context="paper",
        style="whitegrid",
        palette="colorblind",
        font_scale=1.1,
        rc={"figure.dpi": 100, "figure.constrained_layout.use": True, "pdf.fonttype": 42},
    )
    for option in ("max_rows", "max_columns", "max_colwidth"):
        pd.set_option(f"display.{option}", None)
    pd.set_option("display.width", 200)


def save_and_show(figure: Figure, stem: Path) -> None:
    """Write `stem.png` and `stem.pdf` without dates, so that equal figures are equal files."""
    # Laying a figure out costs more than drawing it, so it is done once for all three copies.
    figure.draw_without_rendering()
    figure.set_layout_engine("none")
    edges = figure.get_tightbbox().padded(0.1)
    for suffix, metadata in (("png", {"Software": None}), ("pdf", {"CreationDate": None})):
        with atomic_path(f"{stem}.{suffix}") as scratch:
            figure.savefig(scratch, dpi=150, bbox_inches=edges, metadata=metadata)
    plt.show()
    plt.close(figure)
