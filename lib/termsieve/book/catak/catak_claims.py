"""Çatak's claims as rules. Each takes the results of one reading, and a random mask fails each."""

from collections.abc import Callable

import pandas as pd

from termsieve.book.book import Book
from termsieve.book.catak.catak_results import both_readings, results
from termsieve.book.catak.catak_tables import CASE, by_case
from termsieve.book.published import published
from termsieve.book.verdicts import AS_WRITTEN, RECONSTRUCTION, Verdict, by_share, count

NEAR = 0.01  # of accuracy
SMALL = 0.4  # of the features: the paper's share, rounded up
FEW = 100  # generations: a tenth of the paper's
MOST = 0.9  # of a rise in accuracy
LATE = 0.75  # of a run: a search that still improves after this has not shown its pace
_TABLES, _POPULATIONS = "12_genetic_reproduction.ipynb", "13_population_size.ipynb"


def verdicts(book: Book) -> list[Verdict]:
    """C1 to C5, each as written and under the reconstruction."""
    masks = both_readings(book, "masks")
    long_runs = results(book, "long_runs", "farm-ads")
    rises = progress(results(book, "histories"), results(book, "masks"), long_runs)
    return [
        *each_reading(selection_helps, masks),
        *each_reading(accuracy_converges, masks),
        *each_reading(population_matters, both_readings(book, "populations")),
        *each_reading(small_and_good, masks),
        *each_reading(few_iterations_suffice, rises),
    ]


def each_reading(rule: Callable[[pd.DataFrame], Verdict], table: pd.DataFrame) -> list[Verdict]:
    """A rule's verdict on each `reading` of a table."""
    readings = table.groupby("reading", sort=False)
    return [rule(rows)._replace(reading=str(reading)) for reading, rows in readings]


def selection_helps(masks: pd.DataFrame) -> Verdict:
    """Whether the selected features beat all features, in F1 and in time."""
    found, whole = by_case(masks, "search"), by_case(masks, "all")
    better, quicker = found["all_lead"] > 0, found["seconds"] < whole["seconds"]
    unclear = quicker & (found["all_low"] <= 0) & (found["all_high"] >= 0)
    return Verdict(
        "C1",
        "Selection improves F1 and cuts training time.",
        "With the selected features, test F1 is higher than with all, and the fit is quicker.",
        by_share(better & quicker, unclear),
        f"Test F1 rises in {count(better)} cases (in the paper's tables, "
        f"{count(_printed_changes() > 0)}) and changes by {found['all_lead'].mean():+.3f} on "
        f"average. The fit is quicker in {count(quicker)}.",
        _TABLES,
    )


def accuracy_converges(masks: pd.DataFrame) -> Verdict:
    """Whether the search gets near a mask that it was free to choose: the one with all features."""
    found, whole, chance = (by_case(masks, by) for by in ("search", "all", "random"))
    gap = whole["train_accuracy"] - found["train_accuracy"]
    luck = chance["train_accuracy"] + 2 * chance["train_accuracy_sd"]
    near, learnt = gap <= NEAR, found["train_accuracy"] > luck
    return Verdict(
        "C2",
        "Accuracy converges to its optimum on every corpus.",
        f"The mask's training accuracy comes within {NEAR} of that of all features, and is two "
        "standard deviations above that of random masks of its size.",
        by_share(near & learnt),
        f"It comes that close in {count(near)} cases, and is {gap.mean():.3f} below on average. "
        f"It is that far above random masks in {count(learnt)}.",
        _TABLES,
    )


def population_matters(populations: pd.DataFrame) -> Verdict:
    """Whether the largest population is slower and less accurate than the smallest."""
    by_corpus = populations[populations["mask"] == "best ever"].groupby("corpus")
    smallest, largest = by_corpus.first(), by_corpus.last()
    slower = largest["best_generation"] > smallest["best_generation"]
    lower, higher = largest["high"] < 0, largest["low"] > 0
    unfinished = largest["best_generation"] > LATE * largest["generations"]
    return Verdict(
        "C3",
        "A larger population converges more slowly, and accuracy is level up to about 200 and then "
        "falls.",
        "On a corpus, the largest population finds its best mask in a later generation than the "
        "smallest, and is clearly less accurate on the test rows.",
        by_share(slower & lower, (slower & ~lower | unfinished) & ~higher),
        f"It is later on {count(slower)} corpora, and still improving at the end on "
        f"{count(unfinished)}. It is clearly less accurate on {count(lower)}, and clearly more "
        f"accurate on {count(higher)}. Runs for each population: {largest['runs'].max()}, of at "
        f"most {largest['generations'].max()} generations.",
        _POPULATIONS,
    )


def small_and_good(masks: pd.DataFrame) -> Verdict:
    """Whether the mask is as small and as good as the paper's, and better than chance."""
    found, whole, chance = (by_case(masks, by) for by in ("search", "all", "random"))
    share, allowed = found["n_features"] / whole["n_features"], -_printed_changes().min()
    small, good = share <= SMALL, found["all_lead"] >= -allowed
    learnt, unclear = chance["high"] < 0, (chance["low"] <= 0) & (chance["high"] >= 0)
    return Verdict(
        "C4",
        "The objective yields a small subset with a high F1.",
        f"The mask keeps at most {SMALL:.0%} of the features, loses no more test F1 than the "
        f"paper's own largest loss ({allowed:.3f}), and clearly beats random masks of its size.",
        by_share(small & good & learnt, small & good & unclear),
        f"It is that small in {count(small)} cases ({share.mean():.1%} on average), loses that "
        f"little in {count(good)}, and clearly beats random masks in {count(learnt)}.",
        _TABLES,
    )


def progress(histories: pd.DataFrame, masks: pd.DataFrame, long_runs: pd.DataFrame) -> pd.DataFrame:
    """For each reading and case, the rise in the accuracy that the search measures.

    `early` is the rise by generation `FEW`, and `whole` that by the last. `learnt` is whether the
    last mask clearly beats random ones. `histories` and `masks` are those of the paper as written.
    """
    written = _rises(histories, "best_accuracy").assign(learnt=by_case(masks, "random")["high"] < 0)
    rebuilt = _rises(long_runs, "train_accuracy")
    rebuilt["learnt"] = long_runs.groupby(CASE)["low"].last() > 0
    both = {AS_WRITTEN: written, RECONSTRUCTION: rebuilt}
    return pd.concat(both, names=["reading"]).reset_index()


def few_iterations_suffice(rises: pd.DataFrame) -> Verdict:
    """Whether a short search makes nearly all the `progress` of a long one."""
    rising = rises["whole"] > 0
    enough = rising & (rises["early"] >= MOST * rises["whole"])
    return Verdict(
        "C5",
        "The search needs few iterations.",
        f"By generation {FEW} the best mask's accuracy has made {MOST:.0%} of the rise that the "
        "whole run brings, and the run ends clearly above random masks of its size.",
        by_share(enough & rises["learnt"], enough & ~rises["learnt"]),
        f"Accuracy rises in {count(rising)} cases, and has made that share of the rise in "
        f"{count(enough)}. On average it changes by {rises['early'].mean():+.3f} by then, and by "
        f"{rises['whole'].mean():+.3f} in the whole run.",
        _TABLES,
    )


def _rises(courses: pd.DataFrame, column: str) -> pd.DataFrame:
    accuracy = courses.groupby([*CASE, "generation"])[column].mean()
    early = accuracy[accuracy.index.get_level_values("generation") <= FEW].groupby(CASE)
    ends = pd.DataFrame({"early": early.last(), "whole": accuracy.groupby(CASE).last()})
    return ends.sub(early.first(), axis="index")


def _printed_changes() -> pd.Series:
    f1 = published("catak_results").pivot_table("test_f1", CASE, "features")
    return f1["selected"] - f1["all"]
