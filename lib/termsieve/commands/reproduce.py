"""Run the notebooks through papermill, and write the papers' tables and figures.

Finished parts of a study are cached, so a run that was stopped resumes where it was.
"""

import argparse
import itertools
import sys
import time
from importlib.util import find_spec
from pathlib import Path

from termsieve._places import book_root, checkout, output_folder


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument(
        "numbers", nargs="*", help="notebooks to run, such as 7 or 07; default: all"
    )
    parser.add_argument(
        "--profile",
        choices=("quick", "full"),
        default="quick",
        help="quick (default) computes on the bundled corpus, offline; full computes everything",
    )
    parser.add_argument(
        "--output-dir", type=Path, help="default: outputs/quick, or outputs for the full profile"
    )
    parser.add_argument(
        "-p",
        "--parameter",
        action="append",
        nargs="+",
        default=[],
        metavar=("NAME", "VALUE"),
        help="set a notebook parameter, as NAME VALUE or NAME=VALUE; the value is a number, true, "
        "false, None, a list such as [20, 60], or else text",
    )
    parser.add_argument(
        "--in-place",
        action="store_true",
        help="refresh the outputs stored in a checkout's notebooks; takes no other option",
    )


def run(arguments: argparse.Namespace) -> int:
    """Run the chosen notebooks, and stop at the first that fails."""
    if not all(map(find_spec, ("papermill", "ipykernel", "seaborn"))):
        raise ValueError('This needs the notebooks extra. In a clone: pip install ".[notebooks]"')
    from termsieve.book import runner as notebooks
    from termsieve.book import strands

    parameters = notebooks.parse_parameters(arguments.parameter)
    profile = parameters.pop("profile", arguments.profile)
    output_dir = parameters.pop("output_dir", arguments.output_dir)
    if arguments.in_place and (parameters or output_dir or profile != "quick" or not checkout()):
        raise ValueError("--in-place works in a checkout, with the notebooks' own defaults.")
    folder = output_folder(profile, output_dir and str(output_dir))
    paths = notebooks.choose(book_root() / "notebooks", arguments.numbers)
    if not arguments.in_place:
        parameters |= {"profile": profile, "output_dir": str(folder)}
    shares = dict(zip(paths, notebooks.share_out(parameters, paths), strict=True))
    places = itertools.count(1)

    def execute(path: Path) -> bool:
        print(f"[{next(places)}/{len(paths)}] {path.name}", flush=True)
        started = time.perf_counter()
        target = path if arguments.in_place else folder / "notebooks" / path.name
        try:
            notebooks.execute(path, target, shares[path])
        except notebooks.NotebookError as error:
            print(error, file=sys.stderr)
            return False
        print(f"      {path.name[:2]} done in {time.perf_counter() - started:.0f} s", flush=True)
        return True

    # The full profile's studies fill every core, and whoever sets n_jobs has chosen a number.
    together = profile == "quick" and "n_jobs" not in parameters
    if not strands.run_in_strands(execute, paths, together):
        return 1
    print(f"Tables and figures are in {folder}")
    return 0
