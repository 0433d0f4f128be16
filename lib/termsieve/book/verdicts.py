"""The verdict on a paper's claim, under one reading of the paper.

A claim is cut into cases, such as the columns of a table. Its `rule` says in one sentence what
must hold in a case, and `SCALE` says how the cases give a verdict.
"""

from collections.abc import Iterable
from typing import NamedTuple

AS_WRITTEN = "as written"
RECONSTRUCTION = "reconstruction"
READINGS = (AS_WRITTEN, RECONSTRUCTION)

REPRODUCED = "reproduced"
PARTLY = "partly"
NOT_REPRODUCED = "not reproduced"
INCONCLUSIVE = "inconclusive"
NOT_TESTABLE = "not testable here"

SCALE = (
    "A claim is reproduced if its rule holds in nine cases out of ten, partly reproduced if it "
    "holds in half, and otherwise not reproduced. Short of nine in ten, it is inconclusive if "
    "chance could have decided most of the cases, and at most one in ten clearly fails."
)


class Verdict(NamedTuple):
    """One row of the ledger: one claim under one reading."""

    claim: str  # "N1"
    statement: str
    rule: str  # what must hold in a case, in one plain sentence
    verdict: str
    number: str  # the figures behind it, in a sentence
    evidence: str  # the notebook's file name
    reading: str = AS_WRITTEN


def by_share(holds: Iterable[bool], unclear: Iterable[bool] | None = None) -> str:
    """The verdict that `SCALE` gives to these cases.

    `unclear` marks the cases that chance could decide, such as those whose interval holds zero.
    """
    cases = list(holds)
    if not cases:
        return NOT_TESTABLE
    if 10 * sum(cases) >= 9 * len(cases):
        return REPRODUCED
    doubts = [False] * len(cases) if unclear is None else list(unclear)
    may_hold = sum(held or doubt for held, doubt in zip(cases, doubts, strict=True))
    if 2 * sum(doubts) > len(cases) and 10 * may_hold >= 9 * len(cases):
        return INCONCLUSIVE
    return PARTLY if 2 * sum(cases) >= len(cases) else NOT_REPRODUCED


def count(holds: Iterable[bool]) -> str:
    """How many cases hold, as "7 of 9"."""
    cases = list(holds)
    return f"{sum(cases)} of {len(cases)}"
