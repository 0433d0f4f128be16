"""The studies of Çatak's paper by name, with the settings of their committed tables."""

from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd

from termsieve.book.book import Book
from termsieve.book.catak import catak_reconstruction, catak_studies
from termsieve.book.catak.catak_readings import GENERATIONS
from termsieve.book.published import published
from termsieve.book.verdicts import AS_WRITTEN, RECONSTRUCTION
from termsieve.corpora import BUNDLED, CorpusUnavailableError

CORPORA = ("farm-ads", "news20-rebuilt", "rcv1-sample")
STANDS_FOR = {"news20-rebuilt": "news20-binary", "rcv1-sample": "rcv1"}
STUDIES: dict[str, Callable[..., pd.DataFrame]] = {
    "corpus": catak_studies.corpus_table,
    "masks": catak_studies.masks,
    "histories": catak_studies.histories,
    "populations": catak_studies.populations,
    "reconstruction_masks": catak_reconstruction.masks,
    "reconstruction_histories": catak_studies.histories,
    "reconstruction_populations": catak_studies.populations,
    "long_runs": catak_reconstruction.long_runs,
}

_RECONSTRUCTED = {"reading": RECONSTRUCTION, "generations": GENERATIONS[RECONSTRUCTION]}
_SETTINGS: dict[str, dict[str, Any]] = {
    "reconstruction_histories": _RECONSTRUCTED,
    "reconstruction_populations": _RECONSTRUCTED,
    "long_runs": {"classifiers": ["svm", "sgd"], "runs": 1},
}
_SHORT = {"runs": 2, "generations": 50}
_NEWS20 = {"sizes": [10, 20, 30, 40, 50]}
_BUNDLED_SIZES = {"sizes": [10, 30, 60, 120], "runs": 2}
# The paper's populations for News20, and the studies that are cut short of taking hours.
_BY_CORPUS: dict[tuple[str, str], dict[str, Any]] = {
    ("masks", "reuters-binary"): _SHORT,
    ("histories", "reuters-binary"): _SHORT,
    ("populations", "reuters-binary"): _BUNDLED_SIZES | {"generations": 20},
    ("populations", "farm-ads"): {"generations": 100},
    ("populations", "news20-binary"): _NEWS20 | {"generations": 50},
    ("populations", "rcv1"): {"generations": 50},
    ("reconstruction_masks", "reuters-binary"): {"runs": 2},
    ("reconstruction_histories", "reuters-binary"): {"runs": 2},
    ("reconstruction_populations", "reuters-binary"): _BUNDLED_SIZES,
    ("reconstruction_populations", "farm-ads"): {"runs": 1},
    ("reconstruction_populations", "news20-binary"): _NEWS20 | {"runs": 1},
    ("reconstruction_populations", "rcv1"): {"runs": 1},
}


def results(
    book: Book,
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
        name, original = f"catak_{kind}_{corpus}", STANDS_FOR.get(corpus, corpus)
        settings = _SETTINGS.get(kind, {}) | _BY_CORPUS.get((kind, original), {})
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
        raise CorpusUnavailableError(f"The study {kind} is neither stored nor at hand: {corpora}.")
    return pd.concat(tables, ignore_index=True)


def both_readings(
    book: Book,
    kind: str,
    corpora: Sequence[str] = CORPORA,
    table_1_split: bool = False,
    **asked: Any,
) -> pd.DataFrame:
    """`results` for "masks", "histories" or "populations", with a column `reading`."""
    kinds = {AS_WRITTEN: kind, RECONSTRUCTION: f"reconstruction_{kind}"}
    tables = []
    for reading, study in kinds.items():
        try:
            table = results(book, study, corpora, table_1_split, **asked)
        except CorpusUnavailableError as error:
            if reading == AS_WRITTEN:
                raise
            print(f"Skipping the reconstruction. {error}")
        else:
            tables.append(table.assign(reading=reading))
    return pd.concat(tables, ignore_index=True)
