"""Rank the terms of a labelled corpus, and keep the best k.

The corpus is streamed: memory grows with its vocabulary, not with its documents.
"""

import argparse
import io
import os
import sys
import warnings
from pathlib import Path

_NOT_CSV = {".xlsx", ".xls", ".ods", ".json", ".jsonl", ".parquet", ".gz"}
_TEXT_OPTIONS = ("stop_words", "stemmer", "ngrams", "token_pattern")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.allow_abbrev = False  # an abbreviation would break when a later option shares it
    parser.add_argument(
        "file",
        type=Path,
        help="CSV, TSV, JSON Lines, Parquet or svmlight, or a folder of category folders",
    )
    option = parser.add_argument_group("reading").add_argument
    option("--text", default="text", metavar="COLUMN", help="default: text")
    option("--label", default="label", metavar="COLUMN", help="default: label")
    option("--format", help="csv, tsv, jsonl, parquet, svmlight or folders; default: by name")
    option("--encoding", default="utf-8", help="default: utf-8")
    option(
        "--label-separator",
        default="|",
        metavar="MARK",
        help="between the labels in one cell; default: |, and '' for none",
    )
    option(
        "--quotes",
        action=argparse.BooleanOptionalAction,
        help='whether " encloses a CSV or TSV field; default: yes, but stop where in doubt',
    )
    option("--skip-unlabelled", action="store_true", help="leave out rows without a label")

    option = parser.add_argument_group("terms").add_argument
    option("--stop-words", metavar="LIST", help="english (default), none, or a file of words")
    option("--stemmer", metavar="NAME", help="porter (default), none, or a language: german, ...")
    option("--ngrams", metavar="N", help="2 for words and pairs, 2-2 for pairs alone; default: 1")
    option(
        "--min-df",
        type=_count_or_share,
        default=1,
        metavar="N",
        help="the fewest documents that must hold a term, or a share such as 0.01; default: 1",
    )
    option("--token-pattern", metavar="REGEX", help="a word; default: two or more letters")

    option = parser.add_argument_group("selecting").add_argument
    option(
        "--score",
        default="exfcfs",
        type=str.lower,
        help="exfcfs (default); another filter: df, dia, ig, chi, cmfs, ocfs, fcfs, bns, gini, "
        "dfs, odds, gss or ngl; or greedy, which passes over redundant terms",
    )
    option("--merge", help="mean, max, sum or round-robin; default: the filter's own")
    option("-k", type=int, default=200, help="how many terms to keep; default: 200")

    option = parser.add_argument_group("writing").add_argument
    option(
        "-o", "--output", type=Path, metavar="FILE", help="the table as .csv or .tsv; - prints CSV"
    )
    option("--save", type=Path, metavar="FILE", help="the selection as JSON, for Selection.load")


def run(arguments: argparse.Namespace) -> int:
    """Select the terms, and print or write them. Warnings go to standard error, a line each."""
    _check_targets(arguments)
    from termsieve.corpora.files import CorpusFile
    from termsieve.selection import select_terms
    from termsieve.selection.options import make_counter, make_selector
    from termsieve.selection.report import as_csv
    from termsieve.selection.transformer import NO_TEXT

    reading = (
        "text",
        "label",
        "format",
        "encoding",
        "label_separator",
        "quotes",
        "skip_unlabelled",
    )
    source = CorpusFile(arguments.file, **{name: getattr(arguments, name) for name in reading})
    given = {name: vars(arguments)[name] for name in _TEXT_OPTIONS}
    given = {name: value for name, value in given.items() if value is not None}
    if source.kind == "svmlight" and arguments.save:
        raise ValueError(NO_TEXT)
    if source.kind == "svmlight" and given:
        raise ValueError(f"svmlight holds no text for --{min(given).replace('_', '-')} to act on.")
    if arguments.score == "greedy" and arguments.merge:
        raise ValueError("--merge is for the filters; greedy weighs all categories at once.")
    selector = make_selector(arguments.score, arguments.k, arguments.merge)
    counter = make_counter(min_df=arguments.min_df, **given)
    with warnings.catch_warnings():
        warnings.simplefilter("always", UserWarning)
        warnings.showwarning = lambda message, *_, **__: _say(f"Warning: {message}")
        selection = select_terms(source, selector, counter)

    if arguments.save:
        selection.save(arguments.save)
    if arguments.output is None:
        _print(selection.report.to_string(index=False, float_format="{:.4g}".format) + "\n")
    elif str(arguments.output) == "-":
        _print(as_csv(selection.report))
    else:
        selection.to_csv(arguments.output)
    _say(
        "Kept {kept:,} of {candidate_terms:,} terms, from {documents:,} documents in "
        "{categories:,} categories.".format(kept=len(selection.report), **selection.method)
    )
    return 0


def _count_or_share(text: str) -> float:
    try:
        return int(text) if text.isdecimal() else float(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number") from None


def _check_targets(arguments: argparse.Namespace) -> None:
    """Before a long run, not after: the results can be written, and overwrite no input."""
    output = None if str(arguments.output) == "-" else arguments.output
    if output and output.suffix.lower() in _NOT_CSV:
        raise ValueError(f"--output writes CSV or TSV, not {output.suffix}. For JSON, use --save.")
    taken = {arguments.file.resolve(): "the corpus"}
    if arguments.stop_words not in (None, "english", "none"):
        taken[Path(arguments.stop_words).resolve()] = "the stop words"
    for flag, target in (("--output", output), ("--save", arguments.save)):
        if target is None:
            continue
        place = target.resolve()
        if place in taken:
            raise ValueError(f"{flag} {target} would overwrite {taken[place]}.")
        if arguments.file.resolve() in place.parents[1:]:
            raise ValueError(f"{flag} {target} would become a document of the corpus.")
        if target.exists() and not target.is_file():
            raise ValueError(f"{flag} {target} is not a plain file. Give a file name.")
        folder = next(parent for parent in place.parents if parent.exists())
        if not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise ValueError(f"{flag} {target}: {folder} is not a folder that can be written to.")
        taken[place] = f"the file of {flag}"


def _print(text: str) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        print(text, end="", flush=True)
    except BrokenPipeError:  # `| head` has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _say(message: str) -> None:
    print(message, file=sys.stderr)
