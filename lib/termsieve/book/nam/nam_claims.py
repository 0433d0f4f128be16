"""Nam and Ho's claims as rules, applied to each reading's results and to the printed tables.

A rule names the comparisons that a claim makes, and groups them into cases. A case holds if all
its comparisons come out in the claimed order, so that luck in one of them earns nothing.
"""

from collections.abc import Sequence

import pandas as pd

from termsieve.book import Book
from termsieve.book.nam.nam_results import stored_results
from termsieve.book.nam.readings import BASELINES, CORPORA
from termsieve.book.published import published
from termsieve.book.verdicts import AS_WRITTEN, NOT_TESTABLE, READINGS, Verdict, by_share, count
from termsieve.measures import dimension_reduction_rate

# The categories that the paper calls rare.
RARE = (
    *("ship", "trade", "grain", "interest", "money-fx", "crude"),
    *("C01", "C06", "C08", "C10", "C12", "C20", "C21"),
)
_COLUMN = ["corpus", "measure", "n_terms"]
_F1_NOTEBOOK, _OVERLAP_NOTEBOOK = "08_ohsumed.ipynb", "09_categories_and_overlap.ipynb"


def verdicts(book: Book) -> list[Verdict]:
    """N1 to N5 under each reading, from the tables that notebooks 07 to 09 wrote."""
    f1, categories, overlap, rates = (
        stored_results(book, kind) for kind in ("f1", "categories", "overlap", "rates")
    )
    places = pd.concat(book.stored(f"nam_places_{name}").assign(corpus=name) for name in CORPORA)
    return [*on_f1(f1), *on_details(categories, places, overlap, rates)]


def on_f1(f1: pd.DataFrame) -> list[Verdict]:
    """N1 and N2 under each reading."""
    rules = (exfcfs_is_best, fcfs_is_second)
    return [rule(_under(f1, reading), reading) for rule in rules for reading in READINGS]


def on_details(
    categories: pd.DataFrame, places: pd.DataFrame, overlap: pd.DataFrame, rates: pd.DataFrame
) -> list[Verdict]:
    """N3 to N5 under each reading."""
    return [
        *(rare_categories_gain(_under(categories, one), places, one) for one in READINGS),
        *(own_terms_are_better(_under(overlap, one), one) for one in READINGS),
        *(best_reduction_rate(_under(rates, one), one) for one in READINGS),
    ]


def verdicts_on_paper() -> dict[str, str]:
    """The same rules on the printed numbers. The values behind Figures 1 and 2 are not printed."""
    f1 = _with_leads(published("nam2015_f1"), _COLUMN, "method")
    sets = _with_leads(published("nam2015_overlap"), ["corpus", "measure", "other_method"], "terms")
    tested = (
        exfcfs_is_best(f1),
        fcfs_is_second(f1),
        own_terms_are_better(sets[sets["other"] == "only_fcfs"]),
        best_reduction_rate(_with_leads(published_rates(), ["corpus", "measure"], "method")),
    )
    return {"N3": NOT_TESTABLE} | {one.claim: f"{one.verdict}. {one.number}" for one in tested}


def published_rates() -> pd.DataFrame:
    """Eq. 10 applied to the paper's Tables 5 to 8."""
    tables = published("nam2015_f1").groupby(["corpus", "measure", "method"], sort=False)
    rates = tables.apply(lambda rows: dimension_reduction_rate(rows["n_terms"], rows["percent"]))
    return rates.rename("percent").reset_index()


def exfcfs_is_best(f1: pd.DataFrame, reading: str = AS_WRITTEN) -> Verdict:
    """Whether ExFCFS heads every column of Tables 5 to 8."""
    return Verdict(
        "N1",
        "ExFCFS is best in both measures at every size.",
        "In a column of Tables 5 to 8, ExFCFS is above the five other filters.",
        *_judged(_rivals_of_exfcfs(f1), _COLUMN, "columns"),
        _F1_NOTEBOOK,
        reading,
    )


def fcfs_is_second(f1: pd.DataFrame, reading: str = AS_WRITTEN) -> Verdict:
    """Whether FCFS beats the baselines. The gaps narrow for any filters, so that is not judged."""
    rivals = _rivals_of_fcfs(f1)
    verdict, number = _judged(rivals[rivals["measure"] == "macro_f1"], _COLUMN, "columns")
    micro = _cases(rivals[rivals["measure"] == "micro_f1"], _COLUMN)["lead"] < 0
    return Verdict(
        "N2",
        "FCFS is second in Macro-F1 and often in Micro-F1, and the gaps narrow as L grows.",
        "In a column of Macro-F1, FCFS is above the four baselines.",
        verdict,
        f"{number} In Micro-F1 it holds in {count(micro)}.",
        _F1_NOTEBOOK,
        reading,
    )


def rare_categories_gain(
    f1: pd.DataFrame, places: pd.DataFrame, reading: str = AS_WRITTEN
) -> Verdict:
    """Whether the proposed filters win on each category that the paper calls rare."""
    rare = f1[f1["category"].isin(RARE)]
    median = places.groupby("corpus")["separation"].transform("median")
    blurred = rare["category"].isin(places.loc[places["separation"] < median, "category"])
    is_extension = (rare["method"] == "FCFS") & (rare["other"] == "ExFCFS")
    claimed = rare[rare["method"].isin(["IG", "CMFS"]) | (is_extension & blurred)]
    return Verdict(
        "N3",
        "At L = 60 FCFS and ExFCFS beat IG and CMFS on rare categories, and ExFCFS beats FCFS on "
        "those that are also poorly separated.",
        "On a rare category both beat IG and CMFS, and ExFCFS beats FCFS if the category's "
        "separation is below the median.",
        *_judged(claimed, ["category"], "categories"),
        _OVERLAP_NOTEBOOK,
        reading,
    )


def own_terms_are_better(overlap: pd.DataFrame, reading: str = AS_WRITTEN) -> Verdict:
    """Whether the contests of Table 9 end in the claimed order."""
    contests = overlap[overlap["terms"] == "only_other"]
    extended = contests["other_method"] == "ExFCFS"
    won = contests[extended]
    turned = won.assign(lead=-won["lead"], low=-won["high"], high=-won["low"])
    losers, keys = pd.concat([contests[~extended], turned]), ["corpus", "other_method"]
    verdict, number = _judged(losers, keys, "contests")
    macro = losers.loc[losers["measure"] == "macro_f1", "lead"] < 0
    return Verdict(
        "N4",
        "The terms that only FCFS picks beat those that only a baseline picks, and lose to those "
        "that only ExFCFS picks.",
        "In a contest of Table 9, the claimed winner is ahead in both measures.",
        verdict,
        f"{number} In Macro-F1 alone it holds in {count(macro)}.",
        _OVERLAP_NOTEBOOK,
        reading,
    )


def best_reduction_rate(rates: pd.DataFrame, reading: str = AS_WRITTEN) -> Verdict:
    """Whether Eq. 10 puts the proposed filters first and second."""
    claimed = pd.concat([_rivals_of_exfcfs(rates), _rivals_of_fcfs(rates)])
    return Verdict(
        "N5",
        "ExFCFS has the best dimension reduction rate, and FCFS the second best.",
        "For one corpus and one measure, ExFCFS is first and FCFS second.",
        *_judged(claimed, ["corpus", "measure"], "rankings"),
        _OVERLAP_NOTEBOOK,
        reading,
    )


def _judged(losers: pd.DataFrame, keys: Sequence[str], noun: str) -> tuple[str, str]:
    """The verdict and its figures, from the leads of the claimed losers over the winners."""
    cases = _cases(losers, keys)
    holds, is_clear, fails = cases["lead"] < 0, cases["high"] < 0, cases["low"] > 0
    if cases["high"].isna().all():
        return by_share(holds), f"It holds in {count(holds)} {noun}."
    return by_share(holds, ~is_clear & ~fails), (
        f"It holds in {count(holds)} {noun}, clearly in {is_clear.sum()}, and clearly fails in "
        f"{fails.sum()}."
    )


def _cases(losers: pd.DataFrame, keys: Sequence[str]) -> pd.DataFrame:
    return losers.groupby(list(keys))[["lead", "low", "high"]].max()


def _rivals_of_exfcfs(table: pd.DataFrame) -> pd.DataFrame:
    return table[(table["other"] == "ExFCFS") & (table["method"] != "ExFCFS")]


def _rivals_of_fcfs(table: pd.DataFrame) -> pd.DataFrame:
    return table[(table["other"] == "FCFS") & table["method"].isin(BASELINES)]


def _under(table: pd.DataFrame, reading: str) -> pd.DataFrame:
    return table[table["reading"] == reading]


def _with_leads(printed: pd.DataFrame, keys: Sequence[str], name: str) -> pd.DataFrame:
    """Each printed number's lead over each `other` with the same keys. It has no interval."""
    others = printed[[*keys, name, "percent"]].rename(columns={name: "other", "percent": "theirs"})
    pairs = printed.merge(others)
    unknown = float("nan")
    return pairs.assign(lead=pairs["percent"] - pairs["theirs"], low=unknown, high=unknown)
