"""Nam and Ho's claims as rules, applied to our results and to the paper's own tables."""

from typing import TYPE_CHECKING

import pandas as pd

from termsieve._measures import dimension_reduction_rate
from termsieve.book.nam.nam_tables import results
from termsieve.book.published import published
from termsieve.book.verdicts import NOT_TESTABLE, Verdict, by_halves, by_share, count, of_parts

if TYPE_CHECKING:
    from termsieve.book import Book

# The categories that the paper calls rare.
RARE = (
    *("ship", "trade", "grain", "interest", "money-fx", "crude"),
    *("C01", "C06", "C08", "C10", "C12", "C20", "C21"),
)
BASELINES = ["CHI", "IG", "CMFS", "OCFS"]
_HALVES = (
    "Reproduced if each half of the claim holds in 90% of its cases; not reproduced if each holds "
    "in under 50%; else partly."
)
_SHARE = "Reproduced if this holds in 90% of the cases, partly if in half."


def verdicts(book: "Book") -> list[Verdict]:
    """N1 to N5 on our results."""
    f1 = results(book, "f1")
    return [
        exfcfs_is_best(f1),
        fcfs_is_second(f1),
        rare_categories_gain(results(book, "categories"), results(book, "places")),
        own_terms_are_better(results(book, "overlap")),
        best_reduction_rate(results(book, "rates")),
    ]


def verdicts_on_paper() -> dict[str, str]:
    """The same rules on the printed numbers. The values behind Figures 1 and 2 are not printed."""
    f1 = published("nam2015_f1")
    tested = (
        exfcfs_is_best(f1),
        fcfs_is_second(f1),
        own_terms_are_better(published("nam2015_overlap")),
        best_reduction_rate(published_rates()),
    )
    return {"N3": NOT_TESTABLE} | {one.claim: f"{one.verdict}: {one.number}" for one in tested}


def published_rates() -> pd.DataFrame:
    """Eq. 10 applied to the paper's Tables 5 to 8."""
    tables = published("nam2015_f1").groupby(["corpus", "measure", "method"])
    rates = tables.apply(lambda rows: dimension_reduction_rate(rows["n_terms"], rows["percent"]))
    return rates.rename("percent").reset_index()


def exfcfs_is_best(f1: pd.DataFrame) -> Verdict:
    """N1."""
    columns = _by_method(f1, "n_terms")
    holds = columns["ExFCFS"] >= columns.max(axis=1)
    number = f"ExFCFS is highest in {count(holds)} columns."
    if "high" in f1:
        rivals = f1[(f1["other"] == "ExFCFS") & (f1["method"] != "ExFCFS")]
        bounds = rivals.groupby(["corpus", "measure", "n_terms"])[["low", "high"]].max()
        number += (
            f" By the paired intervals it is ahead of every rival in {(bounds['high'] < 0).sum()},"
            f" and behind some rival in {(bounds['low'] > 0).sum()}."
        )
    return Verdict(
        "N1",
        "ExFCFS is best in both measures at every size.",
        f"A case is a column of Tables 5 to 8: no method is above ExFCFS. {_SHARE}",
        by_share(holds),
        number,
        "08_ohsumed.ipynb",
    )


def fcfs_is_second(f1: pd.DataFrame) -> Verdict:
    """N2."""
    columns = _by_method(f1, "n_terms")
    ahead = columns["FCFS"] >= columns[BASELINES].max(axis=1)
    macro, micro = (ahead.xs(name, level="measure") for name in ("macro_f1", "micro_f1"))
    spread = (columns.max(axis=1) - columns.min(axis=1)).unstack("n_terms")
    small = spread.columns <= 200
    narrows = spread.loc[:, ~small].mean(axis=1) < spread.loc[:, small].mean(axis=1)
    return Verdict(
        "N2",
        "FCFS is second in Macro-F1 and often in Micro-F1, and the gaps narrow as L grows.",
        "Three parts: no baseline is above FCFS in 90% of the Macro-F1 columns; nor in half of the "
        "Micro-F1 columns; in every table the mean range of a column is smaller above L = 200 "
        "than up to it. Reproduced if all hold, partly if some do.",
        of_parts([macro.mean() >= 0.9, micro.mean() >= 0.5, narrows.all()]),
        f"No baseline is above FCFS in {count(macro)} Macro-F1 and {count(micro)} Micro-F1 "
        f"columns. The gaps narrow in {count(narrows)} tables.",
        "08_ohsumed.ipynb",
    )


def rare_categories_gain(f1: pd.DataFrame, separations: pd.DataFrame) -> Verdict:
    """N3."""
    rare = f1[f1["category"].isin(RARE)]
    beaten = rare.loc[rare["method"].isin(["IG", "CMFS"]), "lead"] < 0
    median = separations.groupby("corpus")["separation"].transform("median")
    blurred = separations.loc[separations["separation"] < median, "category"]
    own = rare[(rare["method"] == "ExFCFS") & (rare["other"] == "FCFS")]
    extended = own.loc[own["category"].isin(blurred), "lead"] > 0
    return Verdict(
        "N3",
        "At L = 60 FCFS and ExFCFS beat IG and CMFS on rare categories, and ExFCFS beats FCFS on "
        "those that are also poorly separated.",
        "A case is one such comparison on one category that the paper calls rare; poorly "
        f"separated means below the corpus's median. {_HALVES}",
        by_halves(beaten, extended),
        f"They beat IG and CMFS in {count(beaten)} comparisons; ExFCFS beats FCFS in "
        f"{count(extended)}.",
        "09_categories_and_overlap.ipynb",
    )


def own_terms_are_better(overlap: pd.DataFrame) -> Verdict:
    """N4."""
    cells = overlap.pivot(
        index=["corpus", "measure", "other_method"], columns="terms", values="percent"
    )
    lead = cells["only_fcfs"] - cells["only_other"]
    extended = lead.index.get_level_values("other_method") == "ExFCFS"
    wins, losses = lead[~extended] > 0, lead[extended] < 0
    return Verdict(
        "N4",
        "The terms that only FCFS picks beat those that only a baseline picks, and lose to those "
        "that only ExFCFS picks.",
        f"A case is a pair of cells of Table 9, in the claimed order. {_HALVES}",
        by_halves(wins, losses),
        f"FCFS's own terms beat a baseline's in {count(wins)} pairs, and lose to ExFCFS's in "
        f"{count(losses)}.",
        "09_categories_and_overlap.ipynb",
    )


def best_reduction_rate(rates: pd.DataFrame) -> Verdict:
    """N5."""
    places = _by_method(rates).rank(axis=1, ascending=False, method="min")
    first, second = places["ExFCFS"] == 1, places["FCFS"] == 2
    return Verdict(
        "N5",
        "ExFCFS has the best dimension reduction rate, and FCFS the second best.",
        f"A case is one of the two places, for one corpus and measure. {_HALVES}",
        by_halves(first, second),
        f"ExFCFS is first in {count(first)} rankings, and FCFS second in {count(second)}.",
        "09_categories_and_overlap.ipynb",
    )


def _by_method(table: pd.DataFrame, *keys: str) -> pd.DataFrame:
    index = ["corpus", "measure", *keys]
    return table.pivot_table("percent", index=index, columns="method", aggfunc="first")
