"""One style for every figure and table, and the one way in which a figure is saved."""

from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from IPython import get_ipython
from IPython.display import display
from matplotlib.figure import Figure

from termsieve._files import atomic_path
from termsieve.book.display.tables import to_html

_FILE_DPI, _SCREEN_DPI = 150, 100
_MARGIN_INCHES = 0.1
# seaborn's palette for colour-blind readers.
_CYCLE = ["0173b2", "de8f05", "029e73", "d55e00", "cc78bc", "ca9161", "fbafe4", "949494"]
_STYLE: dict[str, Any] = {
    "axes.prop_cycle": plt.cycler(color=[f"#{colour}" for colour in _CYCLE]),
    "axes.titlesize": "medium",
    "figure.constrained_layout.use": True,
    "figure.dpi": _SCREEN_DPI,
    "font.sans-serif": ["DejaVu Sans"],  # comes with matplotlib, so every machine draws alike
    "font.size": 10.5,
    "image.cmap": "Blues",
    "legend.fontsize": 9.7,
    "lines.linewidth": 1.2,
    "lines.markersize": 4.8,
    "pdf.fonttype": 42,  # journals refuse the default, Type 3
    "xtick.labelsize": 9.7,
    "xtick.major.pad": 6,
    "ytick.labelsize": 9.7,
    "ytick.major.pad": 6,
}


def apply() -> None:
    """Set the look of figures, and let tables show all their cells, so that nbval sees them."""
    plt.style.use(["seaborn-v0_8-whitegrid", _STYLE])
    for option in ("max_rows", "max_columns", "max_colwidth"):
        pd.set_option(f"display.{option}", None)
    pd.set_option("display.width", 200)
    if shell := get_ipython():
        shell.display_formatter.formatters["text/html"].for_type(pd.DataFrame, to_html)


def show(figure: Figure) -> None:
    """Show a figure once, and free it."""
    plt.close(figure)
    display(figure)


def save_and_show(figure: Figure, stem: Path) -> None:
    """Write `stem.png` and `stem.pdf` without dates, so that equal figures are equal files."""
    # Laying a figure out costs more than drawing it. With any layout engine, even "none",
    # each savefig would draw the figure once more to run it.
    figure.set_dpi(_FILE_DPI)
    if engine := figure.get_layout_engine():
        engine.execute(figure)
    with plt.rc_context({"figure.constrained_layout.use": False}):
        figure.set_layout_engine(None)
        edges = figure.get_tightbbox().padded(_MARGIN_INCHES)
        for suffix, metadata in (("png", {"Software": None}), ("pdf", {"CreationDate": None})):
            with atomic_path(f"{stem}.{suffix}") as scratch:
                figure.savefig(scratch, dpi=_FILE_DPI, bbox_inches=edges, metadata=metadata)
    figure.set_dpi(_SCREEN_DPI)
    plt.close(figure)
    if get_ipython():
        shown = {"image/png": Path(f"{stem}.png").read_bytes(), "text/plain": repr(figure)}
        width = round(edges.width * _SCREEN_DPI)
        display(shown, metadata={"image/png": {"width": width}}, raw=True)
