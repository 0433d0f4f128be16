"""Checks of options, whose messages name them as typed: in Python, a shell or a notebook."""

import shlex
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from numbers import Integral

Spelling = Callable[[str, object], str]


def _in_python(name: str, value: object) -> str:
    return f"{name}=" if value is None else f"{name}={value!r}"


def _in_shell(name: str, value: object) -> str:
    flag = name.replace("_", "-")
    if value is False:
        return f"--no-{flag}"
    if value is None or value is True:
        return f"--{flag}"
    return f"--{flag} {shlex.quote(str(value))}"


_SPELLING: ContextVar[Spelling] = ContextVar("spelling", default=_in_python)


def option(name: str, value: object = None) -> str:
    """The Python argument `name`, with a value if one is advised, in the caller's own terms."""
    return _SPELLING.get()(name, value)


def is_whole(value: object, least: float = 1) -> bool:
    """Whether it is a whole number of at least `least`. True and False are none."""
    return isinstance(value, Integral) and not isinstance(value, bool) and int(value) >= least


def require_whole(name: str, value: object, least: int = 1) -> None:
    """Refuse all but a whole number of at least `least`."""
    if not is_whole(value, least):
        raise ValueError(f"{name} must be a whole number, at least {least}, not {value!r:.60}.")


def require_one_of(kind: str, value: object, choices: Collection[object]) -> None:
    """Refuse a value that is not among the choices for a `kind` of thing, such as "merge"."""
    if not any(isinstance(value, type(choice)) and value == choice for choice in choices):
        known = ", ".join(map(str, choices))
        raise ValueError(f"Unknown {kind} {value!r:.60}. Choose one of: {known}.")


def spelt_for_shell() -> AbstractContextManager[None]:
    """Inside, options are flags: `--text`, `--no-header`."""
    return _spelt(_in_shell)


def spelt_for_notebook(**parameters: str) -> AbstractContextManager[None]:
    """Inside, options are a notebook's parameters. Name those that differ: text="text_column"."""

    def in_notebook(name: str, value: object) -> str:
        parameter = parameters.get(name, name)
        return parameter if value is None else f"{parameter} = {value!r}"

    return _spelt(in_notebook)


@contextmanager
def _spelt(spelling: Spelling) -> Iterator[None]:
    before = _SPELLING.set(spelling)
    try:
        yield
    finally:
        _SPELLING.reset(before)
