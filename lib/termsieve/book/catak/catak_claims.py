"""Çatak's claims as rules, applied to our results."""

from typing import TYPE_CHECKING

import pandas as pd

from termsieve.book.catak.catak_studies import PAPER_SHARE
from termsieve.book.catak.catak_tables import results
from termsieve.book.published import published
from termsieve.book.verdicts import Verdict, by_share, count, of_parts

if TYPE_CHECKING:
    from termsieve.book import Book

_CASE = "A case is one classifier on one corpus (two of the three are stand-ins)."
_PARTS = "Reproduced if all parts hold, partly if some do."
NEAR = 0.01


def verdicts(book: "Book") -> list[Verdict]:
    """C1 to C4 on our results."""
    masks = results(book, "masks")
    return [
        selection_helps(masks),
        accuracy_converges(masks),
        population_matters(results(book, "populations")),
        small_and_good(masks),
    ]


def selection_helps(masks: pd.DataFrame) -> Verdict:
    """C1."""
    found, whole = _cases(masks, "best ever", "search"), _cases(masks, "all", "all")
    better, quicker = found["all_lead"] > 0, found["seconds"] < whole["seconds"]
    return Verdict(
        "C1",
        "Selection improves F1 and cuts training time.",
        f"{_CASE} Two parts: test F1 is above that of all features in half of the cases; the "
        f"final fit is quicker in 90%. {_PARTS}",
        of_parts([better.mean() >= 0.5, quicker.mean() >= 0.9]),
        f"Test F1 rises in {count(better)} cases (in the paper's tables, "
        f"{count(_printed_changes() > 0)}) and changes by {found['all_lead'].mean():+.3f} on "
        f"average. The fit is quicker in {count(quicker)}.",
        "12_genetic_reproduction.ipynb",
    )


def accuracy_converges(masks: pd.DataFrame) -> Verdict:
    """C2."""
    found, filtered = (_cases(masks, "last generation", by) for by in ("search", "filter"))
    gap = filtered["test_accuracy"] - found["test_accuracy"]
    return Verdict(
        "C2",
        "Accuracy converges to its optimum on every corpus.",
        f"{_CASE} The optimum is at least what a filter reaches, so the last generation's "
        f"best mask must be within {NEAR} of the test accuracy of a filter's mask of its size. "
        "Reproduced if this holds in 90% of the cases, partly if in half.",
        by_share(gap <= NEAR),
        f"It is that close in {count(gap <= NEAR)} cases, and {gap.mean():.3f} below on average.",
        "12_genetic_reproduction.ipynb",
    )


def population_matters(populations: pd.DataFrame) -> Verdict:
    """C3."""
    slower, level, falls = [], [], []
    for _, rows in populations[populations["mask"] == "best ever"].groupby("corpus"):
        first, last = rows.iloc[0], rows.iloc[-1]
        early = rows[rows["population"] <= last["population"] * 2 / 3]
        slower.append(last["best_generation"] > first["best_generation"])
        level.append(((early["low"] <= 0) & (early["high"] >= 0)).all())
        falls.append(last["high"] < 0)
    parts = [pd.Series(part) for part in (slower, level, falls)]
    number = "Slower on {} corpora, level on {}, and then lower on {}.".format(*map(count, parts))
    return Verdict(
        "C3",
        "A larger population converges more slowly, and accuracy is level up to about 200 and then "
        "falls.",
        "Three parts, each to hold on most corpora: the largest population finds its best mask "
        "later than the smallest; up to two thirds of the largest, no accuracy differs clearly "
        f"from the smallest's; at the largest it is clearly lower. {_PARTS}",
        of_parts(part.mean() > 0.5 for part in parts),
        f"{number} Our runs had at most {populations['generations'].max()} generations; the "
        "paper's had 1,000.",
        "13_population_size.ipynb",
    )


def small_and_good(masks: pd.DataFrame) -> Verdict:
    """C4."""
    found, whole = _cases(masks, "best ever", "search"), _cases(masks, "all", "all")
    share, allowed = found["n_features"] / whole["n_features"], -_printed_changes().min()
    small, good = share <= PAPER_SHARE, found["all_lead"] >= -allowed
    chance = _cases(masks, "best ever", "random")
    return Verdict(
        "C4",
        "The objective yields a small subset with a high F1.",
        f"{_CASE} Two parts, each in 90% of the cases: the mask keeps at most the paper's "
        f"{PAPER_SHARE:.0%} of the features; test F1 falls by no more than the paper's own largest "
        f"loss, {allowed:.3f}. {_PARTS}",
        of_parts([small.mean() >= 0.9, good.mean() >= 0.9]),
        f"Small in {count(small)} cases ({share.mean():.1%} on average), high in {count(good)}. "
        f"Against random masks of its size, its F1 differs by {-chance['lead'].mean():+.3f}.",
        "12_genetic_reproduction.ipynb",
    )


def _cases(masks: pd.DataFrame, mask: str, chosen_by: str) -> pd.DataFrame:
    rows = masks[(masks["mask"] == mask) & (masks["chosen_by"] == chosen_by)]
    return rows.set_index(["corpus", "classifier"])


def _printed_changes() -> pd.Series:
    f1 = published("catak_results").pivot_table("test_f1", ["corpus", "classifier"], "features")
    return f1["selected"] - f1["all"]
