"""What every notebook opens with: its profile, and the place for its results."""

import inspect
import json
import platform
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from termsieve import __version__
from termsieve._files import write_text
from termsieve._places import book_root, output_folder
from termsieve.book.display import style
from termsieve.book.display.tables import flat, to_latex
from termsieve.book.store import load_table, plain, save_table
from termsieve.comparison.cache import code_hash, package_versions
from termsieve.corpora import BUNDLED, Corpus, CorpusUnavailableError, load_corpus

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PROFILES = ("quick", "full")


class Book:
    """Runs studies as the profile allows, and saves tables and figures.

    "quick" computes on the bundled corpus and reads the stored tables for all else. "full"
    computes everything for which it has a corpus.
    """

    def __init__(
        self, profile: str = "quick", output_dir: str | Path | None = None, n_jobs: int = -1
    ) -> None:
        if profile not in PROFILES:
            raise ValueError(f"Unknown profile {profile!r}. Choose quick or full.")
        self.profile = profile
        self.n_jobs = n_jobs
        self.folder = output_folder(profile, output_dir)
        self.records: dict[str, dict[str, Any]] = {}
        self._corpora: dict[str, Corpus | None] = {}
        style.apply()

    def result(
        self,
        name: str,
        study: Callable[..., pd.DataFrame],
        corpus_name: str,
        slow: bool = False,
        **settings: Any,
    ) -> pd.DataFrame:
        """The table of `study(corpus, n_jobs=..., **settings)`, computed or stored.

        `slow` leaves a study to the full profile even on the bundled corpus.
        """
        asked = _settings(study, settings)
        may_compute = self.profile == "full" or (corpus_name in BUNDLED and not slow)
        corpus = self._corpus(corpus_name) if may_compute else None
        if corpus is None:
            return self._stored(name, asked, _settings(study, {}))
        record = {
            "study": f"{study.__module__}.{study.__qualname__}",
            "corpus": corpus_name,
            "settings": asked,
            "seed": asked.get("seed", asked.get("random_state")),
            "data_sha256": corpus.fingerprint,
            "code_sha256": code_hash(study),
            "versions": _versions(),
        }
        table = study(corpus, n_jobs=self.n_jobs, **settings)
        save_table(self.folder / "tables", name, table, record)
        # Read back, so that a computed table and a stored one are alike to the last digit.
        table, self.records[name] = load_table(self.folder / "tables", name)
        return table

    def table(
        self, frame: pd.DataFrame, name: str, bold: pd.DataFrame | None = None
    ) -> pd.DataFrame:
        """Save a table for readers as CSV and LaTeX (with `bold` cells, if given); return it."""
        sources = ("corpus", "settings", "seed", "data_sha256")
        made_from = {
            result: {key: record[key] for key in sources} for result, record in self.records.items()
        }
        record = {"made_from": made_from, "versions": _versions()}
        save_table(self.folder / "tables", name, flat(frame), record)
        write_text(self.folder / "tables" / "latex" / f"{name}.tex", to_latex(frame, bold))
        return frame

    def figure(self, figure: "Figure", name: str) -> None:
        """Save a figure as PNG and PDF, and show it."""
        style.save_and_show(figure, self.folder / "figures" / name)

    def _corpus(self, name: str) -> Corpus | None:
        if name not in self._corpora:
            try:
                self._corpora[name] = load_corpus(name)
            except CorpusUnavailableError as error:
                print(f"Skipping {name}: {error}")
                self._corpora[name] = None
        return self._corpora[name]

    def _stored(self, name: str, asked: dict[str, Any], defaults: dict[str, Any]) -> pd.DataFrame:
        command = "`termsieve reproduce --profile full`"
        folder = book_root() / "outputs" / "tables"
        if not (folder / f"{name}.csv").is_file():
            raise CorpusUnavailableError(
                f"There is no stored table {name}.csv. {command} makes it, given its corpus."
            )
        table, record = load_table(folder, name)
        for key in asked:
            # A table that is older than a setting was made with what is now its default.
            if (stored := record["settings"].get(key, defaults.get(key))) != asked[key]:
                raise ValueError(
                    f"The stored {name}.csv was made with {key}={stored!r}, not {asked[key]!r}. "
                    f"To compute it anew, run {command} with its corpus at hand."
                )
        if name not in self.records:
            print(f"Stored result: {name}.csv, made by {command}.")
        self.records[name] = record
        return table


def _settings(study: Callable[..., pd.DataFrame], given: dict[str, Any]) -> dict[str, Any]:
    """All of a study's settings but its corpus and workers, as a record holds them."""
    bound = inspect.signature(study).bind_partial(None, **given)
    bound.apply_defaults()
    settings = {key: value for key, value in list(bound.arguments.items())[1:] if key != "n_jobs"}
    return json.loads(json.dumps(settings, default=plain))


def _versions() -> dict[str, str]:
    return {"python": platform.python_version(), "termsieve": __version__, **package_versions()}
