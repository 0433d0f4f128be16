"""The file of a saved selection: plain JSON, so that opening one runs no code."""

import json
import os
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from termsieve import __version__
from termsieve._files import require_plain_name, write_text
from termsieve.selection.report import COLUMNS
from termsieve.text import TermCounter, analyser, counter_from_json, counter_to_json

FORMAT = "termsieve-selection"
VERSIONS = (1, 2)
LARGEST_FILE = 500_000_000


def write_selection(
    path: str | os.PathLike[str], report: pd.DataFrame, counter: TermCounter, method: dict[str, Any]
) -> None:
    """Write version 1, unless a reader of that version would count the terms differently."""
    require_plain_name(path, "JSON", allowed={".json"})
    content = {
        "format": FORMAT,
        "version": 2 if counter.strip_html or counter.stemmer == "turkish" else 1,
        "written_by": f"termsieve {__version__}",
        "method": method,
        "preprocessing": counter_to_json(counter),
        "terms": report.to_dict("records"),
    }
    text = json.dumps(content, ensure_ascii=False, indent=1, default=lambda value: value.tolist())
    write_text(path, text + "\n")


def read_selection(
    path: str | os.PathLike[str],
) -> tuple[pd.DataFrame, TermCounter, dict[str, Any]]:
    """Read any format up to the newest."""
    advice = "`termsieve select --save` writes one; `--output` writes only the table."
    with saved_content(path, "selection", VERSIONS, advice) as content:
        report, counter, method = _parts(content)
    _warn_if_stems_moved(path, report, counter)
    return report, counter, method


@contextmanager
def saved_content(
    path: str | os.PathLike[str], what: str, versions: Sequence[int], advice: str
) -> Iterator[dict[str, Any]]:
    """The JSON of a saved "selection" or "model". An error in the block is put down to damage."""
    if Path(path).stat().st_size > LARGEST_FILE:
        raise ValueError(f"{path} is past the limit of {LARGEST_FILE:,} bytes for a {what}.")
    try:
        content = json.loads(Path(path).read_bytes())
    except (ValueError, RecursionError) as error:
        raise ValueError(
            f"{path} is not a saved {what}, or is cut short: it is not JSON ({error}). {advice}"
        ) from error
    if not isinstance(content, dict) or content.get("format") != f"termsieve-{what}":
        raise ValueError(
            f'{path} is not a saved {what}: its "format" is not "termsieve-{what}". {advice}'
        )
    if content.get("version") not in versions:
        raise ValueError(
            f"{path} has format version {content.get('version')!r}, and termsieve {__version__} "
            f"reads versions up to {max(versions)}. Upgrade termsieve."
        )
    try:
        yield content
    except (KeyError, TypeError, ValueError, OverflowError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else str(error).rstrip(".")
        raise ValueError(f"The {what} {path} is damaged: {cause}.") from error


def _parts(content: dict[str, Any]) -> tuple[pd.DataFrame, TermCounter, dict[str, Any]]:
    counter = counter_from_json(content["preprocessing"])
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


def _warn_if_stems_moved(path: object, report: pd.DataFrame, counter: TermCounter) -> None:
    """Each term was saved with a word that gave it, so a changed stemmer shows itself."""
    stem = analyser(counter).stem
    moved = [
        (str(words), term)
        for term, words in zip(report["term"], report["readable"], strict=True)
        # Under a pattern of the user's, a space may lie inside a word.
        if not (counter.token_pattern and " " in term)
        and term != " ".join(map(stem, str(words).split(" ")))
    ]
    if moved and counter.stemmer not in (None, "porter"):
        (words, term), was_dutch = moved[0], counter.stemmer == "dutch"
        renamed = ' PyStemmer 3 calls the Dutch stemmer of version 2 "dutch_porter".' * was_dutch
        warnings.warn(
            f"{path} was saved under another version of PyStemmer, whose {counter.stemmer} stemmer "
            f"differs: {len(moved):,} of its {len(report):,} terms no longer match their words "
            f"({words!r} gave {term!r}). Install that version, or select the terms again.{renamed}",
            stacklevel=4,
        )
