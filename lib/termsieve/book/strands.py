"""Run two parts of the book side by side.

A quick notebook spends most of its time on one core: it imports, compiles and draws. Notebooks 01
to 10 and those after them share no study and no output file, so neither strand waits for the other.
"""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Event

import psutil
from joblib import Parallel, delayed

_SECOND_STRAND = "11"


def run_in_strands(execute: Callable[[Path], bool], paths: list[Path], together: bool) -> bool:
    """Whether `execute` succeeds on every notebook. After a failure, no further one starts."""
    failed = Event()

    def follow(strand: list[Path]) -> None:
        for path in strand:
            if not failed.is_set() and not execute(path):
                failed.set()

    overview = [path for path in paths if path.name.startswith("00")]
    first = [path for path in paths if path not in overview and path.name < _SECOND_STRAND]
    second = [path for path in paths if path.name >= _SECOND_STRAND]
    if together and first and second:
        with _stopping_kernels(failed):
            Parallel(2, backend="threading")(map(delayed(follow), (first, second)))
    else:
        follow(first + second)
    follow(overview)
    return not failed.is_set()


@contextmanager
def _stopping_kernels(stopped: Event) -> Iterator[None]:
    """End the kernels and their workers on a signal, as papermill does on the main thread alone."""
    others = set(psutil.Process().children(recursive=True))
    handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    except KeyboardInterrupt:
        stopped.set()
        for child in set(psutil.Process().children(recursive=True)) - others:
            with suppress(psutil.NoSuchProcess):
                child.terminate()
        raise
    finally:
        signal.signal(signal.SIGTERM, handler)
