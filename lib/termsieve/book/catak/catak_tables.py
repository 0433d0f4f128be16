"""Our results in the layout of Çatak's tables, beside the published numbers."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import pandas as pd

from termsieve.book.catak import catak_studies as catak
from termsieve.book.published import published
from termsieve.corpora import BUNDLED, CorpusUnavailableError

if TYPE_CHECKING:
    from termsieve.book import Book

CORPORA = ("farm-ads", "news20-rebuilt", "rcv1-sample")
STANDS_FOR = {"news20-rebuilt": "news20-binary", "rcv1-sample": "rcv1"}
MEASURES = ["train_f1", "train_accuracy", "test_f1", "test_accuracy"]
STUDIES: dict[str, Callable[..., pd.DataFrame]] = {
    "corpus": catak.corpus_table,
    "masks": catak.masks,
    "histories": catak.histories,
    "populations": catak.populations,
}

_SHORT = {"runs": 2, "generations": 50}
_NEWS20 = {"sizes": [10, 20, 30, 40, 50], "generations": 50}
_RCV1 = {"generations": 50}
# Where a study is smaller than the paper's: the bundled task, and Figure 3, which would take hours.
_REDUCED: dict[tuple[str, str], dict[str, Any]] = {
    ("masks", "reuters-binary"): _SHORT,
    ("histories", "reuters-binary"): _SHORT,
    ("populations", "reuters-binary"): {"sizes": [10, 30, 60, 120], "runs": 2, "generations": 20},
    ("populations", "farm-ads"): {"generations": 100},
    ("populations", "news20-rebuilt"): _NEWS20,
    ("populations", "news20-binary"): _NEWS20,
    ("populations", "rcv1-sample"): _RCV1,
    ("populations", "rcv1"): _RCV1,
}


def results(
    book: "Book",
    kind: str,
    corpora: Sequence[str] = CORPORA,
    table_1_split: bool = False,
    **asked: Any,
) -> pd.DataFrame:
    """One of the `STUDIES` on each corpus, with columns for the corpus and the run's length.

    Settings in `asked` that are not None apply wherever the profile computes.
    """
    printed_split = published("catak_corpora").set_index("corpus")["train_docs"].to_dict()
    tables = []
    for corpus in [corpora] if isinstance(corpora, str) else corpora:
        name, settings = f"catak_{kind}_{corpus}", dict(_REDUCED.get((kind, corpus), {}))
        if book.profile == "full" or corpus in BUNDLED:
            settings |= {key: value for key, value in asked.items() if value is not None}
            if table_1_split and corpus in printed_split:
                settings["train_rows"] = printed_split[corpus]
        try:
            table = book.result(name, STUDIES[kind], corpus, **settings)
        except CorpusUnavailableError as error:
            print(f"Skipping {corpus}: {error}")
            continue
        used = book.records[name]["settings"]
        length = {key: used[key] for key in ("runs", "generations") if key in used}
        tables.append(table.assign(corpus=corpus, **length))
    if not tables:
        raise CorpusUnavailableError(f"None of these corpora is at hand: {corpora}.")
    return pd.concat(tables, ignore_index=True)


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
    paper = published("catak_results")
    return _with_paper(rows, paper, ["classifier", "features"])


def beside(masks: pd.DataFrame, classifier: str) -> pd.DataFrame:
    """One of Tables 2 to 4, as text: mean ± standard deviation, then the paper's rows."""
    ours = masks[(masks["classifier"] == classifier) & masks["chosen_by"].isin(["all", "search"])]
    paper = published("catak_results").query("classifier == @classifier")
    rows = {}
    for corpus, own in ours.groupby("corpus", sort=False):
        original = STANDS_FOR.get(corpus, corpus)
        for _, row in own.iterrows():
            rows[corpus, "ours", row["mask"]] = row
        source = "paper" if original == corpus else f"paper, on {original}"
        for _, row in paper[paper["corpus"] == original].iterrows():
            rows[corpus, source, row["features"]] = row
    table = pd.DataFrame(rows.values()).reset_index(drop=True)
    text = {name: with_spread(table, name) for name in MEASURES}
    shown = pd.DataFrame({"n_features": with_spread(table, "n_features", ",.0f"), **text})
    return shown.set_axis(pd.MultiIndex.from_tuples(rows, names=["corpus", "source", "features"]))


def with_spread(table: pd.DataFrame, name: str, form: str = ".3f") -> pd.Series:
    """A column as "mean ± sd", or the bare value where there is one run."""
    spread = table[f"{name}_sd"].map(lambda sd: "" if pd.isna(sd) else f" ± {sd:{form}}")
    return table[name].map(lambda mean: f"{mean:{form}}") + spread


def _with_paper(ours: pd.DataFrame, paper: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    ours = ours.assign(original=ours["corpus"].replace(STANDS_FOR))
    printed = paper.rename(columns={"corpus": "original"})
    return ours.merge(printed, on=["original", *keys], suffixes=("", "_paper"))
