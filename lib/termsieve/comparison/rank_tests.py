"""Methods judged over many corpora, after Demšar (2006). Each takes corpora × methods."""

from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

# Differences below this are rounding error, and must not break a tie.
_DECIMALS = 9


class Friedman(NamedTuple):
    """Friedman's χ² with the correction for ties, and the chance of one as large among equals."""

    statistic: float
    p_value: float


def average_ranks(results: pd.DataFrame) -> pd.Series:
    """Each method's mean place, best first. Tied methods share their places."""
    places = results.round(_DECIMALS).rank(axis="columns", ascending=False)
    return places.mean().sort_values(kind="stable").rename("average rank")


def friedman(results: pd.DataFrame) -> Friedman:
    """Whether the methods' ranks differ at all."""
    _require(results, "Friedman's test", methods=3)
    rounded = results.round(_DECIMALS)
    if (rounded.nunique(axis="columns") == 1).all():
        return Friedman(0.0, 1.0)
    return Friedman(*map(float, stats.friedmanchisquare(*rounded.to_numpy().T)))


def wilcoxon(results: pd.DataFrame, reference: str | None = None) -> pd.DataFrame:
    """Signed-rank tests of every pair, or of every method against one, with Holm's correction."""
    from statsmodels.stats.multitest import multipletests

    _require(results, "Wilcoxon's test", methods=2)
    pairs = list(combinations(results.columns, 2))
    if reference is not None:
        pairs = [(method, reference) for method in results.columns.drop(reference)]
    rows = []
    for method, other in pairs:
        leads = (results[method] - results[other]).round(_DECIMALS)
        # As in Demšar, the ranks of the ties are split between the two sides.
        test = stats.wilcoxon(leads, zero_method="zsplit") if leads.any() else (np.nan, 1.0)
        rows.append((method, other, leads.mean(), (leads > 0).sum(), (leads < 0).sum(), *test))
    columns = ["method", "other", "lead", "wins", "losses", "statistic", "p_value"]
    table = pd.DataFrame(rows, columns=columns)
    return table.assign(p_holm=multipletests(table["p_value"], method="holm")[1])


def _require(results: pd.DataFrame, test: str, methods: int) -> None:
    if len(results) < 2 or results.shape[1] < methods:
        raise ValueError(
            f"{test} needs at least 2 corpora and {methods} methods, but there are {len(results)} "
            f"and {results.shape[1]}. On one corpus, use the paired `intervals`."
        )
