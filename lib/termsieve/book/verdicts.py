"""The verdict on a paper's claim."""

from collections.abc import Iterable
from typing import NamedTuple

REPRODUCED = "reproduced"
PARTLY = "partly"
NOT_REPRODUCED = "not reproduced"
NOT_TESTABLE = "not testable here"


class Verdict(NamedTuple):
    """One row of the ledger."""

    claim: str  # "N1"
    statement: str
    rule: str  # how the verdict follows from the results
    verdict: str
    number: str  # the figures behind it, in a sentence
    evidence: str  # the notebook's file name


def by_share(holds: Iterable[bool]) -> str:
    """Reproduced if at least nine cases in ten hold; partly if at least half do."""
    cases = list(holds)
    if not cases:
        return NOT_TESTABLE
    if 10 * sum(cases) >= 9 * len(cases):
        return REPRODUCED
    return PARTLY if 2 * sum(cases) >= len(cases) else NOT_REPRODUCED


def by_halves(first: Iterable[bool], second: Iterable[bool]) -> str:
    """`by_share` for each half of a claim, so that one's many cases cannot hide the other's few."""
    verdicts = {by_share(first), by_share(second)}
    return verdicts.pop() if len(verdicts) == 1 else PARTLY


def of_parts(holds: Iterable[bool]) -> str:
    """Reproduced if every part of a claim holds; partly if some part does."""
    parts = list(holds)
    if all(parts):
        return REPRODUCED
    return PARTLY if any(parts) else NOT_REPRODUCED


def count(holds: Iterable[bool]) -> str:
    """How many cases hold, as "7 of 9"."""
    cases = list(holds)
    return f"{sum(cases)} of {len(cases)}"
