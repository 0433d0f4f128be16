"""Compile a function with numba, and keep the result on disk for as long as it is current.

numba's own cache watches only the file that holds a function. It misses an edit to a helper or a
constant that the function takes from another file, and runs the old code.
"""

import ast
import hashlib
import sys
from collections.abc import Callable
from importlib.util import resolve_name
from pathlib import Path
from typing import Any

import numba

# Untyped, because the annotations of numba lack the options that leave out needless wrappers.
njit: Any = numba.njit
_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}

# For a helper that only kernels call. It is compiled into them, and cached with them.
inlined = njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)


def kernel(function: Callable[..., Any]) -> Any:
    """`function` compiled on first use, with a hash of the code behind it as `source_stamp`."""
    name, stamp = function.__qualname__, _stamp(function.__module__)
    # numba names its files after the function, so each version of the code gets files of its own.
    function.__qualname__ = f"{name}.{stamp}"
    try:
        compiled = njit(cache=True, **_OPTIONS)(function)
    except RuntimeError:  # numba found no folder that it may write to
        compiled = njit(**_OPTIONS)(function)
    function.__qualname__ = compiled.__qualname__ = name
    compiled.source_stamp = stamp
    return compiled


def _stamp(module: str) -> str:
    """A hash of a module's code, and of all that it imports from its own top-level package."""
    codes: dict[str, str] = {}
    waiting = [module]
    while waiting:
        name = waiting.pop()
        if name not in codes:
            codes[name], imported = _code_and_imports(name)
            waiting += imported
    return hashlib.sha256(repr(sorted(codes.items())).encode()).hexdigest()[:16]


def _code_and_imports(module: str) -> tuple[str, list[str]]:
    """A module's code without comments and docstrings, and its imports from its own package."""
    spec: Any = sys.modules[module].__spec__
    # Kept on the spec, which lasts exactly as long as this load of the module.
    if not hasattr(spec, "code_and_imports"):
        tree, named = ast.parse(Path(spec.origin).read_bytes()), []
        for node in ast.walk(tree):
            if isinstance(node, ast.Import):
                named += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                source = resolve_name("." * node.level + (node.module or ""), spec.parent)
                named += [source, *(f"{source}.{alias.name}" for alias in node.names)]
            elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
                node.value.value = None
        package = module.partition(".")[0]
        own = [name for name in named if name.partition(".")[0] == package and name in sys.modules]
        spec.code_and_imports = ast.dump(tree), own
    return spec.code_and_imports
