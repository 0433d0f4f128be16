"""A key for a value that changes whenever the code behind it does.

Functions and classes are known by the bytecode that is loaded, with every global, default and
closure that it reaches. So a comment changes no key, and an edited helper changes them all.
"""

import hashlib
import pickle
import site
import sys
import sysconfig
import uuid
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property, partial
from importlib import import_module
from importlib.metadata import packages_distributions, version
from importlib.util import resolve_name
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import joblib
import regex
from sklearn.base import BaseEstimator

from termsieve.comparison.bytecode import uses

_NUMERIC_PACKAGES = ("numba", "numpy", "pandas", "pystemmer", "scikit-learn", "scipy")
_INSTALLED = (*site.getsitepackages(), site.getusersitepackages(), sysconfig.get_path("stdlib"))
_PLAIN = (str, bytes, int, float, complex, type(None), type(...))
# What a class says about itself, and what Python keeps for it, does not change what it does.
_BOOKKEEPING = ("__", "_abc_", "_is_protocol", "_is_runtime_protocol")


def key_of(*values: Any) -> str:
    """A SHA-256 of the values, the code that they reach, and the packages' versions."""
    digest = hashlib.sha256()
    for word in _Reader().words((values, package_versions())):
        digest.update(word.encode(errors="backslashreplace") + b"\0")
    return digest.hexdigest()


def editable_modules(value: Any) -> list[ModuleType]:
    """The user's own files whose code this value reaches."""
    reader = _Reader()
    deque(reader.words(value), maxlen=0)
    names = {
        part.__name__ if isinstance(part, ModuleType) else part.__module__
        for _, part in reader.seen.values()
        if isinstance(part, ModuleType | FunctionType | type)
    }
    packages = {name: name.partition(".")[0] for name in names if name in sys.modules}
    return [
        sys.modules[name]
        for name, package in packages.items()
        # A package with a version of its own is a library, even if it is installed for editing.
        if not (_release(name) or hasattr(sys.modules.get(package), "__version__"))
    ]


@cache
def package_versions() -> dict[str, str]:
    """The versions of the packages on which a number can depend."""
    return {name: version(name) for name in _NUMERIC_PACKAGES}


class _Reader:
    """Spells a value out as words; one that recurs is spelt by the place where it first stood."""

    def __init__(self) -> None:
        self.seen: dict[int, tuple[int, Any]] = {}  # holds the value, or its id could be reused

    def words(self, value: Any) -> Iterator[str]:
        waiting = [value]
        while waiting:
            value = waiting.pop()
            if isinstance(value, _PLAIN):
                yield repr(value)
            elif id(value) in self.seen:
                yield f"as {self.seen[id(value)][0]}"
            else:
                if not isinstance(value, tuple | frozenset):
                    self.seen[id(value)] = len(self.seen), value
                parts = _parts(value)
                yield f"{type(value).__name__} of {len(parts)}"
                waiting += parts


def _parts(value: Any) -> list[Any]:
    """The values that make up this one."""
    match value:
        case list() | tuple():
            return list(value)
        case set() | frozenset():
            return sorted(value, key=repr)
        case dict():
            return list(value.items())
        case CodeType():
            return [value.co_code, value.co_names, value.co_varnames, *uses(value).constants]
        case FunctionType():
            return _function(value)
        case MethodType():
            return [value.__func__, value.__self__]
        case partial():
            return [value.func, value.args, value.keywords]
        case cached_property():
            return [value.func]
        case property():
            return [value.fget]
        case regex.Pattern():  # its pickle differs from process to process
            return [value.pattern, value.flags]
        case ModuleType():
            return [value.__name__, _release(value.__name__)]
        case type():
            return _class(value)
    return _instance(value)


def _function(function: FunctionType) -> list[Any]:
    enclosed = []
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # a variable that is not yet set
            enclosed.append(cell.cell_contents)
    home = function.__globals__.get("__name__")
    if release := _release(home):
        return [home, function.__qualname__, release, enclosed]
    defaults = [function.__defaults__, function.__kwdefaults__, vars(function)]
    return [function.__code__, *defaults, enclosed, _reached(function)]


def _reached(function: FunctionType) -> list[Any]:
    """The globals that a function reads, and what it may read of the modules among them."""
    used, known = uses(function.__code__), function.__globals__
    found = [known[name] for name in used.globals if name in known]
    for name in used.imports:
        with suppress(ImportError):  # the function will say so itself, if it gets there
            found.append(import_module(resolve_name(name, known.get("__package__"))))
    opened = set()
    for module in found:  # the list grows, so that `package.module.name` is followed
        if isinstance(module, ModuleType) and module not in opened:
            opened.add(module)
            if not _release(module.__name__):
                found += [vars(module)[name] for name in used.names if name in vars(module)]
    return found


def _class(kind: type) -> list[Any]:
    if release := _release(kind.__module__):
        return [kind.__module__, kind.__qualname__, release]
    members = {
        name: member
        for name, member in vars(kind).items()
        if isinstance(member, FunctionType) or not name.startswith(_BOOKKEEPING)
    }
    return [kind.__qualname__, kind.__bases__, members]


def _instance(value: Any) -> list[Any]:
    state = getattr(value, "__dict__", {})
    if "source_stamp" in state:  # a compiled kernel
        return [value.__name__, value.source_stamp]
    if hasattr(type(value), "__wrapped__") or "__wrapped__" in state:
        return [type(value), value.__wrapped__]
    kinds = type(value).__mro__[:-1]
    is_own = hasattr(value, "__dict__") and not any(_holds_more(kind) for kind in kinds)
    if is_own or isinstance(value, BaseEstimator):
        return [type(value), state]
    try:
        content = joblib.hash(value)
    except (pickle.PicklingError, TypeError, AttributeError, RuntimeError):
        if type(value).__module__ in sys.stdlib_module_names:  # a lock, or an open file
            return [type(value)]
        # What cannot be read is never taken for something seen before.
        return [type(value), state or uuid.uuid4().hex]
    # A pickle names a function without its code, so the attributes that may hold one are read.
    return [type(value), content, [part for part in state.values() if callable(part)]]


def _holds_more(kind: type) -> bool:
    """Whether its instances may hold more than their `__dict__` shows."""
    return bool(_release(kind.__module__) or vars(kind).get("__slots__"))


@cache
def _release(module: str | None) -> str | None:
    """The version of an installed package's module; None for code that its user can edit."""
    package = (module or "__main__").partition(".")[0]
    if package in ("termsieve", "__main__"):
        return None
    if package in sys.stdlib_module_names:
        return sys.version
    home = sys.modules.get(package)
    if not (getattr(home, "__file__", None) or "").startswith(_INSTALLED):
        return None
    stated = getattr(home, "__version__", None)
    return str(stated or [version(name) for name in packages_distributions().get(package, [])])
