"""Label new documents with a saved model, and add predicted, confidence and because to each row.

The file is streamed: memory does not grow with its documents.
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from termsieve._files import atomic_path, require_plain_name
from termsieve.cli import arguments as shared
from termsieve.cli.console import check_targets, print_out, say, shell_messages

_JSON_LINES = {".jsonl", ".ndjson"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    shared.refuse_repeats(parser)
    parser.add_argument("model", type=Path, help="a file from termsieve train --model")
    parser.add_argument("file", type=Path, help=shared.FILE_HELP)
    shared.add_reading_arguments(parser, labelled=False)
    parser.add_argument_group("writing").add_argument(
        "-o", "--output", type=Path, metavar="FILE", help=".csv, .tsv or .jsonl; default: print CSV"
    )


@shell_messages()
def run(arguments: argparse.Namespace) -> int:
    """Write the labelled rows. A file appears only once it is whole."""
    output = None if str(arguments.output) == "-" else arguments.output
    check_targets(
        {"the model": arguments.model, "the documents": arguments.file}, {"--output": output}
    )
    require_plain_name(output or "", "CSV, TSV or JSON Lines", allowed=_JSON_LINES)
    from termsieve.classifier import NO_TERMS, Predictor, as_csv_parts, as_json_lines, labelled_rows

    predictor, source = Predictor.load(arguments.model), shared.corpus_file(arguments)
    seen: Counter[str] = Counter()

    def tables() -> Iterator[Any]:
        for table in labelled_rows(predictor, source):
            seen.update(rows=len(table), guesses=int((table["because"] == NO_TERMS).sum()))
            yield table

    if output is None:
        for part in as_csv_parts(tables()):
            print_out(part.encode(errors="replace").decode().removeprefix("\ufeff"))
    else:
        suffix = output.suffix.lower()
        parts = as_csv_parts(tables(), "\t" if suffix in (".tsv", ".tab") else ",")
        with (
            atomic_path(output) as scratch,
            scratch.open("w", encoding="utf-8", errors="replace", newline="") as file,
        ):
            file.writelines(as_json_lines(tables()) if suffix in _JSON_LINES else parts)
    say(f"Labelled {seen['rows']:,} documents; {seen['guesses']:,} held none of the model's terms.")
    return 0
