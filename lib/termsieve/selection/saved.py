"""The file of a saved selection: plain JSON, so that opening one runs no code."""

import json
import os
from pathlib import Path
from typing import Any

import pandas as pd

from termsieve import __version__
from termsieve._files import write_text
from termsieve.selection.report import COLUMNS
from termsieve.text.counter import TermCounter, tally_for
from termsieve.text.stems import stop_list

FORMAT = "termsieve-selection"
VERSION = 1
LARGEST_FILE = 500_000_000


def write_selection(
    path: str | os.PathLike[str], report: pd.DataFrame, counter: TermCounter, method: dict[str, Any]
) -> None:
    """Write the newest format."""
    content = {
        "format": FORMAT,
        "version": VERSION,
        "written_by": f"termsieve {__version__}",
        "method": method,
        "preprocessing": {
            "stemmer": counter.stemmer,
            "ngram_range": counter.ngram_range,
            "min_df": counter.min_df,
            "token_pattern": counter.token_pattern,
            # Spelt out, because the list behind the name "english" is not ours to keep fixed.
            "stop_words": sorted(stop_list(counter.stop_words)),
        },
        "terms": report.to_dict("records"),
    }
    text = json.dumps(content, ensure_ascii=False, indent=1, default=lambda value: value.tolist())
    write_text(path, text + "\n")


def read_selection(
    path: str | os.PathLike[str],
) -> tuple[pd.DataFrame, TermCounter, dict[str, Any]]:
    """Read any format up to the newest."""
    if Path(path).stat().st_size > LARGEST_FILE:
        raise ValueError(f"{path} is past the limit of {LARGEST_FILE:,} bytes for a selection.")
    try:
        content = json.loads(Path(path).read_bytes())
    except (ValueError, RecursionError) as error:
        raise ValueError(
            f"{path} is not a saved selection, or is cut short: it is not JSON ({error}). "
            "`termsieve select --save` writes one; `--output` writes only the table."
        ) from error
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise ValueError(f'{path} is not a saved selection: its "format" is not "{FORMAT}".')
    if content.get("version") != VERSION:
        raise ValueError(
            f"{path} has format version {content.get('version')!r}, and termsieve {__version__} "
            f"reads version {VERSION}. Upgrade termsieve."
        )
    try:
        return _of_version_1(content)
    except (KeyError, TypeError, ValueError, OverflowError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else str(error).rstrip(".")
        raise ValueError(f"The selection {path} is damaged: {cause}.") from error


def _of_version_1(content: dict[str, Any]) -> tuple[pd.DataFrame, TermCounter, dict[str, Any]]:
    settings = content["preprocessing"]
    counter = TermCounter(
        stop_words=settings["stop_words"],
        stemmer=settings["stemmer"],
        ngram_range=tuple(settings["ngram_range"]),
        min_df=settings["min_df"],
        token_pattern=settings["token_pattern"],
    )
    tally_for(counter)  # checks the settings now, not at the first text
    rows = [[row[column] for column in COLUMNS] for row in content["terms"]]
    report = pd.DataFrame(rows, columns=list(COLUMNS), dtype=object).astype(COLUMNS)
    terms = report["term"].tolist()
    if (
        not terms
        or not all(isinstance(term, str) for term in terms)
        or len(set(terms)) < len(terms)
    ):
        raise ValueError("its terms must be one or more distinct texts")
    return report, counter, dict(content["method"])
