"""The `termsieve` command."""

import argparse
import sys
from collections.abc import Sequence

from termsieve import __version__
from termsieve.commands import rebuild_reuters, reproduce, select

_COMMANDS = {
    "reproduce": (reproduce, "run the notebooks and write the papers' tables and figures"),
    "select": (select, "rank the terms of your own corpus"),
    "rebuild-reuters": (rebuild_reuters, "rebuild the bundled corpus from NLTK's copy"),
}


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command; the exit status is 2 for bad input, and 1 if a notebook fails."""
    parser = argparse.ArgumentParser(
        prog="termsieve", description="Feature selection for text classification."
    )
    parser.add_argument("--version", action="version", version=f"termsieve {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, (module, summary) in _COMMANDS.items():
        module.add_arguments(commands.add_parser(name, help=summary, description=module.__doc__))
    arguments = parser.parse_args(argv)
    try:
        return _COMMANDS[arguments.command][0].run(arguments) or 0
    except (ValueError, OSError) as error:
        print(f"termsieve {arguments.command}: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print(f"termsieve {arguments.command}: interrupted.", file=sys.stderr)
        return 130
