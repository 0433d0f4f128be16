"""The `termsieve` command."""

import argparse
import sys
from collections.abc import Sequence
from typing import NoReturn

from termsieve import __version__
from termsieve.cli import predict, rebuild_reuters, reproduce, select, train

_COMMANDS = {
    "reproduce": (reproduce, "run the notebooks and write the papers' tables and figures"),
    "select": (select, "rank the terms of your own corpus"),
    "train": (train, "train a classifier on a few terms of your own corpus"),
    "predict": (predict, "label new documents with a trained classifier"),
    "rebuild-reuters": (rebuild_reuters, "rebuild the bundled corpus from NLTK's copy"),
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """One line, in the place of a screen of usage."""
        self.exit(2, f"{self.prog}: {message}. See {self.prog} --help.\n")


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command; the exit status is 2 for bad input, and 1 if a notebook fails."""
    parser = _Parser(prog="termsieve", description="Feature selection for text classification.")
    parser.add_argument("--version", action="version", version=f"termsieve {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, (module, summary) in _COMMANDS.items():
        module.add_arguments(commands.add_parser(name, help=summary, description=module.__doc__))
    arguments = parser.parse_args(argv)
    try:
        return _COMMANDS[arguments.command][0].run(arguments) or 0
    except (ValueError, OSError) as error:
        status, message = 2, " ".join(str(error).splitlines())
    except MemoryError:
        status, message = 2, "out of memory. Try a sample of the documents, or fewer terms."
    except KeyboardInterrupt:
        status, message = 130, "interrupted."
    print(f"termsieve {arguments.command}: {message}", file=sys.stderr)
    return status
