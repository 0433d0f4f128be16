"""What a piece of compiled Python refers to."""

import dis
from functools import cache
from types import CodeType
from typing import Any, NamedTuple


class Uses(NamedTuple):
    """The names include those of the functions and comprehensions within."""

    constants: list[Any]  # without the docstring, which no instruction loads
    names: list[str]
    globals: list[str]
    imports: list[str]  # with the dots of a relative import


@cache  # disassembling is most of the cost of a key
def uses(code: CodeType) -> Uses:
    """Read the instructions of a code object."""
    steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
    found = Uses(
        [step.argval for step in steps if step.opcode in dis.hasconst],
        list(code.co_names),
        [step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")],
        [
            "." * steps[place - 2].argval + step.argval  # an import's level is loaded two before
            for place, step in enumerate(steps)
            if step.opname == "IMPORT_NAME"
        ],
    )
    for inner in (uses(constant) for constant in code.co_consts if isinstance(constant, CodeType)):
        found.names.extend(inner.names)
        found.globals.extend(inner.globals)
        found.imports.extend(inner.imports)
    return Uses(found.constants, *(list(dict.fromkeys(names)) for names in found[1:]))
