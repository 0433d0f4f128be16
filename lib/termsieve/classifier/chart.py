"""Where the marks of the report's chart go.

Across is in percent and down is in pixels, so it fits any screen and its text keeps its size.
"""

import math
from typing import Any

import numpy as np
import pandas as pd

HEIGHT = 260
MOST_LEVELS = 6
MOST_TICKS_ON_A_PHONE, MOST_TICKS = 6, 14


def chart_of(curve: pd.DataFrame, all_terms_f1: float) -> dict[str, Any]:
    """The marks for F1 against k, on a logarithmic axis of k."""
    low, high = (curve["f1"] - curve["error"]).clip(0), (curve["f1"] + curve["error"]).clip(0, 100)
    levels = _levels(min(low.min(), all_terms_f1), max(high.max(), all_terms_f1))
    ends = np.log([curve["k"].min(), curve["k"].max()]) + np.array([-0.1, 0.1])

    def across(k: Any) -> Any:
        return np.interp(np.log(k), ends, [0, 100]).round(2)

    def down(f1: Any) -> Any:
        return np.interp(f1, [levels[0], levels[-1]], [HEIGHT, 0]).round(1)

    points = {"k": curve["k"], "x": across(curve["k"]), "y": down(curve["f1"])}
    ticks = _apart(curve["k"].tolist(), across, 100 / MOST_TICKS)
    major = _apart(ticks, across, 100 / MOST_TICKS_ON_A_PHONE)
    return {
        "height": HEIGHT,
        "levels": [(down(level), level) for level in levels],
        "all_terms": down(all_terms_f1),
        "points": pd.DataFrame(points).assign(low=down(low), high=down(high)).to_dict("records"),
        "ticks": [(across(k), k, k not in major) for k in ticks],
    }


def _levels(lowest: float, highest: float) -> range:
    """Round values of F1 that enclose the data."""
    step = next(step for step in (1, 2, 5, 10, 20) if highest - lowest <= step * (MOST_LEVELS - 1))
    top = max(math.ceil(highest / step) * step, step)
    return range(min(math.floor(lowest / step) * step, top - step), top + 1, step)


def _apart(sizes: list[int], across: Any, gap: float) -> list[int]:
    """Those of the sizes whose labels have room."""
    kept = sizes[:1]
    for size in sizes[1:]:
        if across(size) - across(kept[-1]) >= gap:
            kept.append(size)
    return kept
