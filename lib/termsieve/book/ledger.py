"""How well the papers reproduce: the verdict on a claim, and the distance from a printed table.

The rule of each claim stands in the notebook that tests it. A rule cuts the results into cases,
such as the columns of a table, and names the conditions that must all hold in a case.
"""

from collections.abc import Callable, Iterable, Mapping
from itertools import combinations
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

AS_WRITTEN, RECONSTRUCTION, PRINTED = "as written", "reconstruction", "printed"
READINGS = (AS_WRITTEN, RECONSTRUCTION)

REPRODUCED, PARTLY, NOT_REPRODUCED = "reproduced", "partly", "not reproduced"
INCONCLUSIVE, NOT_TESTABLE = "inconclusive", "not testable"
# A paper's own numbers do not reproduce its claim. They support it, or they do not.
_ON_PAPER = {REPRODUCED: "supported", PARTLY: "partly supported", NOT_REPRODUCED: "not supported"}

CLOSE = 2  # points
SHUFFLES = 2000
OURS = "ours"

# Whether it holds in each case; with the column `clear` of `positive`, where chance has a say.
Condition: TypeAlias = pd.Series | pd.DataFrame


def positive(leads: pd.DataFrame, significantly: bool = False) -> pd.DataFrame:
    """The condition that `lead` is above zero; or that all of its interval is, from `low` on."""
    in_doubt = (leads["low"] <= 0) & (leads["high"] >= 0)
    holds = leads["low" if significantly else "lead"] > 0
    return pd.DataFrame({"holds": holds, "clear": ~in_doubt})


def negative(leads: pd.DataFrame, significantly: bool = False) -> pd.DataFrame:
    """The same for a `lead` below zero."""
    turned = {"lead": -leads["lead"], "low": -leads["high"], "high": -leads["low"]}
    return positive(pd.DataFrame(turned), significantly)


def by_share(holds: Iterable[bool], in_doubt: Iterable[bool]) -> str:
    """The verdict on these cases. `in_doubt` marks those that chance could have decided."""
    held, doubts = np.fromiter(holds, bool), np.fromiter(in_doubt, bool)
    if not len(held):
        return NOT_TESTABLE
    if 10 * held.sum() >= 9 * len(held):
        return REPRODUCED
    if 2 * doubts.sum() > len(held) and 10 * (held | doubts).sum() >= 9 * len(held):
        return INCONCLUSIVE
    return PARTLY if 2 * held.sum() >= len(held) else NOT_REPRODUCED


def judge(conditions: Mapping[str, Condition], cases: str) -> dict[str, str]:
    """The verdict, its numbers, and the condition that decided it: the one that fails most often.

    A condition says nothing about a case that it does not list. One that lists none is named.
    """
    tables = {
        name: given if given.ndim == 2 else pd.DataFrame({"holds": given, "clear": True})
        for name, given in conditions.items()
        if len(given)
    }
    rows = pd.concat(tables.values())
    rows = rows.assign(fails=~rows["holds"] & rows["clear"]).groupby(rows.index.to_flat_index())
    holds, fails = rows["holds"].all(), rows["fails"].any()
    surely = holds & rows["clear"].all()
    number = f"The rule holds in {holds.sum()} of the {len(holds)} {cases}."
    if (in_doubt := ~surely & ~fails).any():
        number += (
            f" It holds beyond chance in {surely.sum()} and fails beyond chance in {fails.sum()}; "
            f"chance could have decided the other {in_doubt.sum()}."
        )
    if unchecked := [f"“{name}”" for name in conditions if name not in tables]:
        number += f" There are no numbers for {' or '.join(unchecked)}."
    misses = {name: (~table["holds"]).sum() for name, table in tables.items()}
    deciding = [
        f"“{name}” (fails in {missed} of {len(tables[name])})"
        for name, missed in misses.items()
        if missed and missed == max(misses.values())
    ]
    decided_by = f"Decided by {' and '.join(deciding)}." if deciding else "No condition fails."
    return {"verdict": by_share(holds, in_doubt), "number": number, "decided_by": decided_by}


def verdicts(
    claim: str,
    statement: str,
    rule: Callable[[Any], Mapping[str, Condition]],
    cases: str,
    results: Mapping[str, Any],
) -> pd.DataFrame:
    """A rule applied to the paper's `PRINTED` numbers and to each reading's results, a row each.

    The rule's docstring says it in words. A text in the place of results says why there are none.
    """
    rows = []
    for reading, given in results.items():
        row = {"verdict": NOT_TESTABLE, "number": "", "decided_by": given}
        if not isinstance(given, str):
            row = judge(rule(given), cases)
        if reading == PRINTED:
            row["verdict"] = _ON_PAPER.get(row["verdict"], row["verdict"])
        words = " ".join((rule.__doc__ or "").split())
        rows.append(
            {"claim": claim, "statement": statement, "rule": words, "reading": reading} | row
        )
    return pd.DataFrame(rows)


def in_words(claim: pd.DataFrame, link: str = "") -> str:
    """One claim's `verdicts` as Markdown, which wraps on any screen."""
    first, lines = claim.iloc[0], []
    for row in claim.fillna("").to_dict("records"):
        reading = {PRINTED: "the paper's own numbers"}.get(row["reading"], row["reading"])
        verdict = f"[**{row['verdict']}**]({link})" if link else f"**{row['verdict']}**"
        reasons = f"{row['number']} {row['decided_by']}".strip()
        lines.append(f"- {reading.capitalize()}: {verdict}. {reasons}")
    head = f"**{first['claim']}. {first['statement']}**\n\n*Rule:* {first['rule']}"
    return "\n".join([head, "", *lines])


def fidelity(cells: pd.DataFrame, reading: str, seed: int = 0) -> pd.DataFrame:
    """How near our numbers are to the printed ones, beside nulls that know less than we do.

    A row of `cells` has the `paper`'s number and ours, for one `method` in one `column` of a
    table. The columns of a `block` come from the same selections, so their methods are shuffled
    together. `baseline` marks the methods that the paper does not propose, and "`reading`, random"
    is what random masks give, where there are any.

    `distance` is the mean absolute difference. `order` is the percentage of the pairs of methods
    in a column that are in the printed order, and `close` counts the cells within `CLOSE` points.
    `p_distance` and `p_order` are the shares of the shuffles that do at least as well.
    """
    wide = cells.pivot(index=["block", "column"], columns="method")
    paper, ours = (wide[source].to_numpy(float) for source in ("paper", reading))
    blocks, names = pd.factorize(wide.index.get_level_values("block"))
    draws = np.random.RandomState(seed).rand(SHUFFLES, len(names), ours.shape[1])
    shuffled = np.take_along_axis(ours[None], draws.argsort()[:, blocks], axis=-1)
    baselines = ours[:, wide["baseline"].all().to_numpy()]
    nearest = abs(baselines.T[:, :, None] - paper).mean(axis=(1, 2)).argmin()
    tables = {
        OURS: ours,
        "names shuffled": shuffled,
        "one baseline": np.broadcast_to(baselines[:, [nearest]], ours.shape),
        "a constant": np.full(ours.shape, np.median(paper)),
    }
    if cells.get(f"{reading}, random", pd.Series()).notna().any():
        tables["random masks"] = wide[f"{reading}, random"].to_numpy(float)
    found = {name: _agreement(table, paper) for name, table in tables.items()}
    rows = pd.DataFrame({name: one.mean() for name, one in found.items()}).T
    own, chance = found[OURS].iloc[0], found["names shuffled"]
    rows.loc[OURS, "p_distance"] = (chance["distance"] <= own["distance"] + 1e-9).mean()
    rows.loc[OURS, "p_order"] = (chance["order"] >= own["order"] - 1e-9).mean()
    return rows.rename_axis("numbers")


def _agreement(tables: np.ndarray, paper: np.ndarray) -> pd.DataFrame:
    """A row for each table of columns × methods. A tie on our side is half in order."""
    tables = tables.reshape(-1, *paper.shape)
    gaps = abs(tables - paper).round(6)
    first, second = np.array(list(combinations(range(paper.shape[1]), 2))).T
    printed = np.sign(paper[:, first] - paper[:, second])
    same = np.sign(tables[..., first] - tables[..., second]) * printed
    return pd.DataFrame(
        {
            "distance": gaps.mean(axis=(1, 2)),
            "order": 50 + 50 * same[:, printed != 0].mean(axis=1),
            "close": (gaps <= CLOSE).sum(axis=(1, 2)),
        }
    )
