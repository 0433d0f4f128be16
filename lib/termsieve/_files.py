"""Writes that leave either the old file or the whole new one."""

import os
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

# Other programs would trust these endings, and fail on the plain text behind them.
_PROMISING_SUFFIXES = {
    *(".gz", ".gzip", ".bz2", ".zst", ".zstd", ".xz", ".lz4", ".zip", ".7z", ".tar", ".tgz"),
    *(".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".parquet", ".pq", ".feather", ".arrow"),
    *(".json", ".jsonl", ".ndjson", ".arff", ".pkl", ".pickle", ".joblib", ".npz"),
}


@contextmanager
def atomic_path(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a scratch path with the same name, and move it to `path` if the block succeeds.

    A link is written through, and a file that is replaced keeps its permissions.
    """
    target = Path(os.path.realpath(path))
    if os.path.lexists(target) and not target.is_file():
        raise OSError(f"{path} is not a plain file, so it is not replaced.")
    target.parent.mkdir(parents=True, exist_ok=True)
    # Beside the target, because a rename is atomic only within one file system.
    with TemporaryDirectory(dir=target.parent, prefix=".partial-") as folder:
        scratch = Path(folder) / Path(path).name
        yield scratch
        if target.exists():
            _copy_permissions(target, scratch)
        scratch.replace(target)


def write_text(path: str | os.PathLike[str], text: str) -> None:
    """Write UTF-8 text atomically, with the same line ends on every system."""
    with atomic_path(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="")


def require_plain_name(
    path: str | os.PathLike[str], content: str, allowed: Collection[str] = ()
) -> None:
    """Refuse a name whose ending promises another format than `content`, such as "CSV"."""
    suffix = Path(path).suffix.lower()
    if suffix in _PROMISING_SUFFIXES and suffix not in allowed:
        raise ValueError(f"{path} would hold plain {content}, so its name cannot end in {suffix}.")


def _copy_permissions(old: Path, new: Path) -> None:
    if hasattr(os, "chown"):
        status = old.stat()
        with suppress(OSError):  # anyone may keep a group of theirs, but only root another's name
            os.chown(new, -1, status.st_gid)
            os.chown(new, status.st_uid, -1)
    shutil.copymode(old, new)
