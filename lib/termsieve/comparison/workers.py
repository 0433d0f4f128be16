"""Run jobs in parallel, and a user's own code as the caller has it now.

A worker that lives on keeps the modules and the environment with which it started. So the user's
code goes to new workers, and travels by value: with the functions and globals that are loaded here.
"""

import io
import os
import pickle
import random
import site
import sys
import sysconfig
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack
from functools import cache
from types import ModuleType
from typing import Any

import cloudpickle
import joblib
import numpy as np
from joblib.externals.loky import get_reusable_executor
from joblib.parallel import LokyBackend, get_active_backend
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

Job = tuple[Any, dict[str, Any]]  # a tag, and the arguments of a call

_INSTALLED = (*site.getsitepackages(), site.getusersitepackages(), sysconfig.get_path("stdlib"))
# These need no copy, even where they are installed for editing.
_LIBRARIES = {"__main__", "termsieve", "numba", "numpy", "pandas", "scipy", "sklearn"}
# A copy of a generator repeats its draws, and what functools.cache wraps is pickled by name.
_UNSENDABLE = (random.Random, np.random.Generator, np.random.RandomState, type(cache(len)))
_SECONDS_BETWEEN_LOOKS = 0.2


def as_finished(
    function: Callable[..., Any], jobs: Iterable[Job], n_jobs: int | None, own_code: bool = False
) -> Iterator[tuple[Any, Any]]:
    """For each (tag, arguments), the tag with `function(**arguments)`, in the order of ending.

    The caller saves the results, since the workers of a cluster may not share its disk. Pass
    `own_code` if the jobs hold a user's code.
    """
    if own_code:
        drop_workers(n_jobs)
        return by_value(function, jobs, n_jobs)
    return _parallel(n_jobs)(joblib.delayed(_tagged)(function, *job) for job in jobs)


def drop_workers(n_jobs: int | None) -> None:
    """Stop the workers of earlier calls, so that the next call starts new ones."""
    if joblib.effective_n_jobs(n_jobs) > 1 and _has_local_workers():
        get_reusable_executor().shutdown()


def by_value(
    function: Callable[..., Any], jobs: Iterable[Job], n_jobs: int | None
) -> Iterator[tuple[Any, Any]]:
    """As `as_finished`. A job that cannot travel by value runs here, after the others."""
    staying: list[Job] = []

    def travelling(modules: list[ModuleType]) -> Iterator[Any]:
        for tag, arguments in jobs:
            if packed := _packed((function, arguments), modules):
                yield joblib.delayed(_tagged)(_unpacked, tag, {"packed": packed})
            else:
                staying.append((tag, arguments))

    has_workers = joblib.effective_n_jobs(n_jobs) > 1
    if has_workers:
        yield from _parallel(n_jobs)(travelling(_own_modules()))
    for tag, arguments in staying if has_workers else jobs:
        # As in a worker, the job's own parallel work goes to threads, and so to no stale process.
        with joblib.parallel_config(backend="threading"):
            result = function(**arguments)
        yield tag, result


def one_thread() -> AbstractContextManager[Any]:
    """As in a worker: sums are added in the same order, and no idle thread of BLAS spins."""
    return _thread_pools().limit(limits=1)


def progress_bar(total: int, label: str, shown: bool = True) -> tqdm:
    """A bar that shows on a terminal only: it would fill a log, and leave a strip in a notebook."""
    # Any value of `disable` would overrule TQDM_DISABLE.
    hidden = {} if shown and sys.stderr and sys.stderr.isatty() else {"disable": True}
    return tqdm(desc=label, unit=" steps", total=total, leave=False, **hidden)


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def _own_modules() -> list[ModuleType]:
    """The loaded modules whose files lie outside the installed packages."""
    return [
        module
        for name, module in list(sys.modules.items())
        if type(module) is ModuleType
        and module.__name__ == name
        and name.partition(".")[0] not in _LIBRARIES
        and (path := vars(module).get("__file__") or "").endswith(".py")
        and not path.startswith(_INSTALLED)
    ]


class _Packer(cloudpickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, _UNSENDABLE):
            raise pickle.PicklingError
        return super().reducer_override(value)


def _packed(call: Any, modules: list[ModuleType]) -> bytes | None:
    registered, packed = cloudpickle.list_registry_pickle_by_value(), io.BytesIO()
    with ExitStack() as afterwards:
        for module in modules:
            if module.__name__ not in registered:
                cloudpickle.register_pickle_by_value(module)
                afterwards.callback(cloudpickle.unregister_pickle_by_value, module)
        try:
            _Packer(packed).dump(call)
        except Exception:  # an object may refuse in any way, as a lock or a connection does
            return None
    return packed.getvalue()


def _unpacked(packed: bytes) -> Any:
    function, arguments = pickle.loads(packed)
    return function(**arguments)


def _tagged(function: Callable[..., Any], tag: Any, arguments: dict[str, Any]) -> tuple[Any, Any]:
    return tag, function(**arguments)


def _parallel(n_jobs: int | None) -> joblib.Parallel:
    watch = {"initializer": _end_with_parent, "initargs": (os.getpid(),)}
    return joblib.Parallel(
        n_jobs,
        batch_size=1,  # so that no finished job waits for a neighbour before it is saved
        return_as="generator_unordered",
        max_nbytes=None,
        **watch if _has_local_workers() and os.name == "posix" else {},
    )


def _has_local_workers() -> bool:
    return isinstance(get_active_backend()[0], LokyBackend)


def _end_with_parent(parent: int) -> None:
    """A process that is terminated or killed cannot stop its workers, so each watches for that."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(_SECONDS_BETWEEN_LOOKS)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
