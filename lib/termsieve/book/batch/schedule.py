"""Choose notebooks, and share the cores among them."""

import os
import signal
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Event

import psutil

_OVERVIEW = "00"
# These start first, so that no core is idle while a long notebook ends the run.
_LONGEST = ("07", "11", "14", "15", "12", "16", "10", "09", "13")
_CORE_LIMITS = ("LOKY_MAX_CPU_COUNT", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS")


def choose(folder: Path, numbers: list[str]) -> list[Path]:
    """The notebooks with these numbers, or all."""
    known = {path.name[:2]: path for path in sorted(folder.glob("[0-9][0-9]_*.ipynb"))}
    chosen = {number.zfill(2) for number in numbers} or set(known)
    if unknown := sorted(chosen - set(known)):
        raise ValueError(f"There is no notebook {unknown[0]}. Choose from: {', '.join(known)}.")
    return [known[number] for number in sorted(chosen)]


def run_all(execute: Callable[[Path], None], paths: list[Path], at_once: int) -> None:
    """Execute the notebooks, `at_once` at a time, and the overview last: it reads their tables.

    After a failure no further notebook starts, and the first error is raised.
    """
    overview = [path for path in paths if path.name.startswith(_OVERVIEW)]
    others = [path for path in paths if path not in overview]
    if at_once > 1:
        others.sort(key=_place_in_line)
    failed = Event()

    def attempt(path: Path) -> None:
        if not failed.is_set():
            try:
                execute(path)
            except BaseException:
                failed.set()
                raise

    # Always in threads: on the main one, papermill would take Ctrl-C for itself.
    with ThreadPoolExecutor(at_once) as pool:
        runs: list[Future[None]] = []
        with _ending_on_a_signal(runs, failed):
            for stage in (others, overview):
                runs += [pool.submit(attempt, path) for path in stage]
                wait(runs)
    for run in runs:
        run.result()


@contextmanager
def cores_each(cores: int) -> Iterator[None]:
    """Keep the kernels that start within to this many cores, unless the user has set a limit."""
    unset = [name for name in _CORE_LIMITS if name not in os.environ]
    os.environ.update(dict.fromkeys(unset, str(cores)))
    try:
        yield
    finally:
        for name in unset:
            del os.environ[name]


def _place_in_line(path: Path) -> int:
    number = path.name[:2]
    return _LONGEST.index(number) if number in _LONGEST else len(_LONGEST)


@contextmanager
def _ending_on_a_signal(runs: list[Future[None]], stopped: Event) -> Iterator[None]:
    """End the kernels and their workers on Ctrl-C or SIGTERM."""
    others = set(psutil.Process().children(recursive=True))
    handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    except KeyboardInterrupt:
        stopped.set()
        while wait(runs, timeout=0.1).not_done:  # again, for a kernel that was about to start
            for child in set(psutil.Process().children(recursive=True)) - others:
                with suppress(psutil.NoSuchProcess):
                    child.terminate()
        raise
    finally:
        signal.signal(signal.SIGTERM, handler)
