"""The wall time of `termsieve reproduce`, cold and then warm, beside that of a git revision.

python tests/benchmarks/main_job.py [REVISION]

Cold is with no cached case and no compiled kernel, as on a fresh machine. Warm is the next run.
"""

import argparse
import compileall
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

CLONE = Path(__file__).resolve().parents[2]


def cold_and_warm(tree, scratch):
    compileall.compile_dir(tree / "lib", quiet=1)  # as an installation does
    environment = os.environ | {
        "PYTHONPATH": str(tree / "lib"),
        "TERMSIEVE_CACHE": str(scratch / "cases"),
        "NUMBA_CACHE_DIR": str(scratch / "kernels"),
        "TQDM_DISABLE": "1",
    }
    seconds = {}
    for run in ("cold", "warm"):
        command = [sys.executable, "-m", "termsieve", "reproduce", "--output-dir", scratch / run]
        started = time.perf_counter()
        subprocess.run(command, cwd=tree, env=environment, check=True)
        seconds[run] = time.perf_counter() - started
        print(f"{run}: {seconds[run]:.0f} s", flush=True)
    return seconds


def exported(revision, folder):
    archive = folder.with_suffix(".zip")
    subprocess.run(["git", "archive", "--output", archive, revision], cwd=CLONE, check=True)
    shutil.unpack_archive(archive, folder)
    return folder


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("revision", nargs="?", help="also measure this one, such as 80d91ee")
    revision = parser.parse_args().revision
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        other = revision and exported(revision, scratch / "tree")
        ours = cold_and_warm(CLONE, scratch / "ours")
        theirs = other and cold_and_warm(other, scratch / "theirs")
    print(f"\nOn {os.cpu_count()} cores:")
    for run, seconds in ours.items():
        beside = theirs and f"; {revision} {theirs[run]:.0f} s; ratio {seconds / theirs[run]:.2f}"
        print(f"{run}: this tree {seconds:.0f} s{beside or ''}")


if __name__ == "__main__":
    main()
