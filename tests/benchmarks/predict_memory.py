"""The peak memory of `termsieve predict` on a file and on one ten times as long, beside pandas.

    python tests/benchmarks/predict_memory.py [--rows 20000] [--pairs csv:csv parquet:parquet]

The rows are the openings of the bundled Reuters sample, repeated, with an id, a date and a
category. The peer reads the whole file with pandas, labels it with the same model, and writes it.
Each run is a process of its own, and its figures include the imports. It needs Linux.
"""

import argparse
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from termsieve.corpora import read_sample

MODEL = Path(__file__).parents[1] / "released" / "formats" / "model_format_1.json"
PAIRS = ["csv:csv", "csv:parquet", "jsonl:jsonl", "jsonl:csv", "jsonl:parquet", "parquet:parquet"]
CHARACTERS = 400
LINES = {"orient": "records", "lines": True, "date_format": "iso"}

OURS = """
from termsieve.cli import main
assert main(["predict", model, source, "-o", target]) == 0
"""
PANDAS = f"""
import pandas as pd
from termsieve import TermClassifier
kind, output = source.split(".")[-1], target.split(".")[-1]
table = pd.read_json(source, lines=True) if kind == "jsonl" else getattr(pd, "read_" + kind)(source)
table = table.join(TermClassifier.load(model).explain(table["text"]))
table.to_json(target, **{LINES}) if output == "jsonl" else getattr(table, "to_" + output)(target)
"""
# A child's own high-water mark. The resource module would report its parent's, if higher.
MEASURED = """
import re, sys, time
model, source, target = sys.argv[1:]
{}
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1], time.process_time())
"""


def write_rows(n_rows, path):
    sample = read_sample().sample(n_rows, replace=True, random_state=0, ignore_index=True)
    numbers = np.arange(n_rows)
    table = pd.DataFrame(
        {
            "id": numbers + 10**18,
            "at": pd.to_datetime(numbers, unit="m"),
            "topic": sample["categories"].astype("category"),
            # Each text differs, or Parquet would store it once.
            "text": sample["text"].str[:CHARACTERS] + " " + pd.Series(numbers).astype(str),
        }
    )
    if path.suffix == ".jsonl":
        table.to_json(path, **LINES)
    else:
        (table.to_csv if path.suffix == ".csv" else table.to_parquet)(path, index=False)


def megabytes_and_seconds(script, source, target):
    command = [sys.executable, "-c", MEASURED.format(script), MODEL, source, target]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    kibibytes, seconds = map(float, done.stdout.split())
    return kibibytes * 1024 / 1e6, seconds


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=20_000)
    parser.add_argument("--pairs", nargs="+", default=PAIRS)
    arguments = parser.parse_args()
    sizes = (arguments.rows, 10 * arguments.rows)
    with TemporaryDirectory() as folder:
        for kind, output in (pair.split(":") for pair in arguments.pairs):
            sources = [Path(folder, f"{n_rows}.{kind}") for n_rows in sizes]
            for n_rows, source in zip(sizes, sources, strict=True):
                if not source.exists():
                    write_rows(n_rows, source)
            for side, script in (("termsieve", OURS), ("pandas", PANDAS)):
                target = Path(folder, f"out.{output}")
                (small, _), (large, seconds) = (
                    megabytes_and_seconds(script, source, target) for source in sources
                )
                print(
                    f"{kind:>7} to {output:7} {side:9} {sizes[0]:,} rows: {small:4.0f} MB; "
                    f"{sizes[1]:,} rows: {large:4.0f} MB ({large / small:.2f}×), {seconds:.1f} s",
                    flush=True,
                )
