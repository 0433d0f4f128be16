"""Run jobs in parallel, and keep each result on disk as soon as it is there."""

import os
import pickle
import warnings
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import joblib
import platformdirs
from tqdm import tqdm

from termsieve._files import atomic_path
from termsieve.comparison.identity import key_of, package_versions
from termsieve.corpora import Corpus

__all__ = ["Cache", "as_finished", "cache_folder", "package_versions", "run_cells"]


def cache_folder() -> Path:
    """The folder that `TERMSIEVE_CACHE` names, or else one in the user's cache folder."""
    default = platformdirs.user_cache_path("termsieve") / "studies"
    return Path(os.environ.get("TERMSIEVE_CACHE") or default).expanduser()


class Cache:
    """Results by key, in memory and, unless `on_disk` is false, in a file each."""

    def __init__(self, name: str, on_disk: bool = True) -> None:
        self._folder = cache_folder() / name if on_disk else None
        self._held: dict[str, Any] = {}

    def __contains__(self, key: str) -> bool:
        if key not in self._held and self._folder:
            # zlib's checksum fails on a damaged file, whose result is then computed again.
            with suppress(OSError, zlib.error):
                self._held[key] = pickle.loads(zlib.decompress((self._folder / key).read_bytes()))
        return key in self._held

    def __getitem__(self, key: str) -> Any:
        return self._held[key]

    def __setitem__(self, key: str, result: Any) -> None:
        self._held[key] = result
        if self._folder:
            try:
                with atomic_path(self._folder / key) as scratch:
                    scratch.write_bytes(zlib.compress(pickle.dumps(result), 1))
            except OSError as error:
                self._folder = None
                warnings.warn(
                    f"Results are not cached ({error}). Set TERMSIEVE_CACHE to another folder.",
                    stacklevel=2,
                )


def as_finished(
    function: Callable[..., Any], jobs: Iterable[tuple[Any, dict[str, Any]]], n_jobs: int | None
) -> Iterator[tuple[Any, Any]]:
    """For each (tag, arguments), the tag with `function(**arguments)`, in the order of ending.

    The caller saves the results, since the workers of a cluster may not share its disk.
    """
    # Batches of one, so that no finished job waits for a neighbour before it is saved.
    parallel = joblib.Parallel(
        n_jobs, batch_size=1, return_as="generator_unordered", max_nbytes=None
    )
    return parallel(joblib.delayed(_tagged)(function, *job) for job in jobs)


def run_cells(
    function: Callable[..., Any],
    data: Any,
    cells: Sequence[Mapping[str, Any]],
    *,
    n_jobs: int | None = -1,
    label: str | None = None,
) -> list[Any]:
    """`function(data, **cell)` for each cell, computing only those that are not on disk."""
    study = key_of(function, data.fingerprint if isinstance(data, Corpus) else data)
    keys = [key_of(study, sorted(cell.items())) for cell in cells]
    cache = Cache("cells")
    missing = {key: cell for key, cell in zip(keys, cells, strict=True) if key not in cache}
    if missing:
        jobs = (
            (key, {"function": function, "data": data, "cell": cell})
            for key, cell in missing.items()
        )
        total = len(set(keys))
        for key, result in tqdm(
            as_finished(_cell, jobs, n_jobs),
            desc=label or function.__name__,
            total=total,
            initial=total - len(missing),
            leave=False,
        ):
            cache[key] = result
    return [cache[key] for key in keys]


def _tagged(function: Callable[..., Any], tag: Any, arguments: dict[str, Any]) -> tuple[Any, Any]:
    return tag, function(**arguments)


def _cell(function: Callable[..., Any], data: Any, cell: Mapping[str, Any]) -> Any:
    return function(data, **cell)
