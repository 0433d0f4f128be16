"""Our results in the layout of Çatak's tables, beside the published numbers.

`masks` is a table of `catak_results.both_readings`.
"""

import pandas as pd

from termsieve.book.book import Book
from termsieve.book.catak.catak_results import STANDS_FOR, both_readings
from termsieve.book.published import published
from termsieve.book.verdicts import AS_WRITTEN, RECONSTRUCTION

MEASURES = ["train_f1", "train_accuracy", "test_f1", "test_accuracy"]
CASE = ["corpus", "classifier"]
# The fields of `Fit` that hold the diagnostics, and the rows that each was trained on.
DIAGNOSTICS = {"leaked": "all rows", "refitted": "test rows alone"}


def printed_cells(book: Book) -> pd.DataFrame:
    """`cells` for the committed experiment."""
    return cells(both_readings(book, "masks"))


def cells(masks: pd.DataFrame) -> pd.DataFrame:
    """A row for each printed F1 and accuracy, with ours under each reading, all in percent.

    `literal` and `reconstruction` never train on a test row. `leaked` and `refitted` repeat the
    reconstruction, with the test cells taken from the `DIAGNOSTICS`.
    """
    keys, both = [*CASE, "features"], cells_beside_paper(masks)
    literal, rebuilt = (
        both[both["reading"] == reading].set_index(keys) for reading in (AS_WRITTEN, RECONSTRUCTION)
    )
    by_measure = {}
    for measure in MEASURES:
        values = {
            "paper": literal[f"{measure}_paper"],
            "literal": literal[measure],
            "reconstruction": rebuilt[measure],
        }
        values |= {name: rebuilt[measure.replace("test", name)] for name in DIAGNOSTICS}
        by_measure[measure] = (100 * pd.DataFrame(values)).round(4).assign(table=literal["table"])
    table = pd.concat(by_measure, names=["measure"]).reset_index()
    return table.assign(stand_in=table["corpus"].isin(STANDS_FOR))


def corpus_beside_paper(ours: pd.DataFrame) -> pd.DataFrame:
    """Table 1."""
    both = _with_paper(ours, published("catak_corpora"), [])
    counted = [
        name + end for name in ("train_docs", "test_docs", "n_features") for end in ("", "_paper")
    ]
    return both.set_index("corpus")[[*counted, "repeated_test_docs"]]


def cells_beside_paper(masks: pd.DataFrame) -> pd.DataFrame:
    """Our rows for all features and for the best mask ever, each with the printed values."""
    rows = masks[masks["chosen_by"].isin(["all", "search"]) & (masks["mask"] != "last generation")]
    rows = rows.assign(features=rows["chosen_by"].replace("search", "selected"))
    return _with_paper(rows, published("catak_results"), ["classifier", "features"])


def beside(masks: pd.DataFrame, classifier: str) -> pd.DataFrame:
    """One of Tables 2 to 4, as text: each printed row, then ours as mean ± standard deviation."""
    ours = masks[(masks["classifier"] == classifier) & masks["chosen_by"].isin(["all", "search"])]
    paper = published("catak_results").query("classifier == @classifier")
    rows = {}
    for corpus, own in ours.groupby("corpus", sort=False):
        original = STANDS_FOR.get(corpus, corpus)
        source = "paper" if original == corpus else f"paper, on {original}"
        for features, chosen_by in (("all", "all"), ("selected", "search")):
            printed = paper[(paper["corpus"] == original) & (paper["features"] == features)]
            if len(printed):
                rows[corpus, features, source] = printed.iloc[0]
            for _, row in own[own["chosen_by"] == chosen_by].iterrows():
                ending = ", last generation" if row["mask"] == "last generation" else ""
                rows[corpus, features, row["reading"] + ending] = row
    table = pd.DataFrame(rows.values()).reset_index(drop=True)
    text = {name: with_spread(table, name) for name in MEASURES}
    shown = pd.DataFrame({"n_features": with_spread(table, "n_features", ",.0f"), **text})
    return shown.set_axis(pd.MultiIndex.from_tuples(rows, names=["corpus", "features", "source"]))


def by_case(masks: pd.DataFrame, chosen_by: str) -> pd.DataFrame:
    """For one reading, a row a case: all features, the returned mask, or a control of its size."""
    rows = masks[masks["mask"].isin(["all", "best ever"]) & (masks["chosen_by"] == chosen_by)]
    return rows.set_index(CASE)


def with_spread(table: pd.DataFrame, name: str, form: str = ".3f") -> pd.Series:
    """A column as "mean ± sd", or the bare value where there is one run."""
    spread = table[f"{name}_sd"].map(lambda sd: "" if pd.isna(sd) else f" ± {sd:{form}}")
    return table[name].map(lambda mean: f"{mean:{form}}") + spread


def with_interval(table: pd.DataFrame) -> pd.Series:
    """The column `lead` as "lead (low, high)"."""
    form = "{lead:+.3f} ({low:+.3f}, {high:+.3f})"
    return table.apply(lambda row: form.format(**row), axis="columns")


def _with_paper(ours: pd.DataFrame, paper: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    ours = ours.assign(original=ours["corpus"].replace(STANDS_FOR))
    printed = paper.rename(columns={"corpus": "original"})
    return ours.merge(printed, on=["original", *keys], suffixes=("", "_paper"))
