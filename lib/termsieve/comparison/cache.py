"""Run the cells of a study in parallel, and keep each on disk as soon as it is done."""

import ast
import hashlib
import inspect
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import joblib
import pooch
from tqdm import tqdm

from termsieve._files import atomic_path
from termsieve.corpora.corpus import Corpus

_LIBRARY = Path(__file__).resolve().parents[2]
_NUMERIC_PACKAGES = ("nltk", "numba", "numpy", "pandas", "pystemmer", "scikit-learn", "scipy")


def cache_folder() -> Path:
    """The folder that `TERMSIEVE_CACHE` names, or else one in the user's cache folder."""
    default = pooch.os_cache("termsieve") / "studies"
    return Path(os.environ.get("TERMSIEVE_CACHE") or default).expanduser()


def run_cells(
    function: Callable[..., Any],
    data: Any,
    cells: Sequence[Mapping[str, Any]],
    *,
    n_jobs: int | None = -1,
    label: str | None = None,
) -> list[Any]:
    """`function(data, **cell)` for each cell, computing only those that are not on disk.

    A cell is known by its settings, the data, the package versions, and the source of the
    function's module with every module of this package that it imports.
    """
    if function.__name__ == "<lambda>" or function.__closure__:
        raise ValueError(
            f"{function.__qualname__} is a lambda or a closure, which a key cannot tell "
            "from its namesakes. Define it at the top level, and pass its values in the cells."
        )
    identity = data.fingerprint if isinstance(data, Corpus) else data
    study = joblib.hash((function.__qualname__, code_hash(function), package_versions(), identity))
    folder = cache_folder() / function.__name__
    paths = [folder / joblib.hash((study, sorted(cell.items()))) for cell in cells]
    missing = {path: cell for path, cell in zip(paths, cells, strict=True) if not path.exists()}
    if missing:
        jobs = (joblib.delayed(_run)(function, data, *item) for item in missing.items())
        # Batches of one, so that no finished cell waits for a neighbour before it is saved.
        parallel = joblib.Parallel(n_jobs, batch_size=1, return_as="generator_unordered")
        total = len(set(paths))
        progress = tqdm(
            parallel(jobs),
            desc=label or function.__name__,
            total=total,
            initial=total - len(missing),
            leave=False,
        )
        # Saved here and not by the workers, which on a cluster may not share this disk.
        for path, result in progress:
            with atomic_path(path) as scratch:
                joblib.dump(result, scratch, compress=1)
    return [joblib.load(path) for path in paths]


@cache
def package_versions() -> dict[str, str]:
    """The versions of the packages on which a number can depend."""
    return {name: version(name) for name in _NUMERIC_PACKAGES}


def code_hash(function: Callable[..., Any]) -> str:
    """A SHA-256 of the function's module and of all that it imports from this package."""
    start = Path(inspect.getfile(function))
    if not start.is_file():  # defined in a notebook, so it may call any part of the package
        library = sorted(_source(path) for path in (_LIBRARY / "termsieve").rglob("*.py"))
        return hashlib.sha256("".join([inspect.getsource(function), *library]).encode()).hexdigest()
    found, waiting = set(), [start]
    while waiting:
        path = waiting.pop()
        if path not in found:
            found.add(path)
            waiting += _imported_files(_source(path))
    return hashlib.sha256("".join(sorted(map(_source, found))).encode()).hexdigest()


def _run(
    function: Callable[..., Any], data: Any, path: Path, cell: Mapping[str, Any]
) -> tuple[Path, Any]:
    return path, function(data, **cell)


@cache  # a running process keeps the code that it imported, whatever happens to the file
def _source(path: Path) -> str:
    return path.read_text(encoding="utf-8")


@cache
def _imported_files(source: str) -> list[Path]:
    stems = [_LIBRARY.joinpath(*name.split(".")) for name in _imported_names(source)]
    files = [path for stem in stems for path in (stem.with_suffix(".py"), stem / "__init__.py")]
    return [
        path for path in files if path.is_relative_to(_LIBRARY / "termsieve") and path.is_file()
    ]


def _imported_names(source: str) -> Iterator[str]:
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield node.module
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
