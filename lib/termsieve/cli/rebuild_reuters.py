"""Rebuild the bundled Reuters counts and text sample from NLTK's `reuters` corpus."""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("folder", type=Path, help="the unpacked corpus, which holds cats.txt")
    parser.add_argument("--output-dir", type=Path, default=Path("data"), help="default: data")


def run(arguments: argparse.Namespace) -> None:
    """Write the files."""
    from termsieve.corpora import reuters

    reuters.rebuild(arguments.folder, arguments.output_dir)
    print(f"Wrote the counts, the text sample and the stop list to {arguments.output_dir}.")
