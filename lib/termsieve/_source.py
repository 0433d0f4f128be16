"""A hash of the library's own source, for the keys of cached results.

A file that is edited after its import no longer shows the code that runs. So the package notes the
state of its files before it imports any of them.
"""

import hashlib
import re
import warnings
from collections.abc import Iterable
from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).parent
_IMPORT = re.compile(rb"^ *(?:from|import) (termsieve[\w.]*)", re.MULTILINE)


def _state(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


_AT_IMPORT = {path: _state(path) for path in _PACKAGE.rglob("*.py")}
_hashed: set[Path] = set()


def source_hash(module: str) -> str | None:
    """A hash of a module and of all that it imports from the library; None after an edit."""
    files, digest = _read(module)
    _hashed.update(files)
    return digest if files and _are_unchanged(files) else None


def hashes_hold() -> bool:
    """Whether every file that has been hashed is still as it was."""
    return _are_unchanged(list(_hashed))


@cache
def _read(module: str) -> tuple[list[Path], str]:
    sources: dict[Path, bytes] = {}
    waiting, seen = [module], {module}
    for name in waiting:  # the list grows
        place = _PACKAGE.joinpath(*name.split(".")[1:])
        for path in _AT_IMPORT:
            if path == place.with_suffix(".py") or path.parts[: len(place.parts)] == place.parts:
                sources[path] = path.read_bytes() if path.exists() else b""
                imported = {found.decode() for found in _IMPORT.findall(sources[path])}
                waiting += imported - seen
                seen |= imported
    files = sorted(sources)
    return files, hashlib.sha256(b"\0".join(map(sources.__getitem__, files))).hexdigest()


def _are_unchanged(files: Iterable[Path]) -> bool:
    if all(_state(path) == _AT_IMPORT[path] for path in files):
        return True
    warnings.warn(
        "The source of termsieve was edited after it was imported, so results are not cached. "
        "Restart Python to run the edited code.",
        stacklevel=1,
    )
    return False
