"""From bootstrap totals to the rows of a result table. All values are in percent."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from termsieve._measures import MEASURES
from termsieve.comparison.intervals import estimate


def measured(totals: np.ndarray) -> dict[str, np.ndarray]:
    """Each measure, on the test set and on every resample of it."""
    return {measure: 100 * function(totals) for measure, function in MEASURES.items()}


def compared(ours: np.ndarray, other: np.ndarray) -> dict[str, float]:
    """A value, and its lead over another on the same resamples, with the lead's 95% interval."""
    lead, low, high = np.round(estimate(ours - other), 6)
    return {"percent": round(float(ours[0]), 6), "lead": lead, "low": low, "high": high}


def against(totals: np.ndarray, reference: np.ndarray, **keys: Any) -> Iterator[dict[str, Any]]:
    """A row for each measure, with the lead over the reference."""
    theirs = measured(reference)
    for measure, values in measured(totals).items():
        yield {**keys, "measure": measure, **compared(values, theirs[measure])}
