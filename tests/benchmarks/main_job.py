"""The wall time of `termsieve reproduce`, cold and then warm; and whether any run gets stuck.

python tests/benchmarks/main_job.py
python tests/benchmarks/main_job.py --stress

Cold is with no cached case and no compiled kernel, as on a fresh machine. Warm is the next run.
--stress keeps every core busy, since a kernel loses its races only then, and repeats the job and
the two notebooks that have a control.
"""

import argparse
import compileall
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

CLONE = Path(__file__).resolve().parents[2]
STUCK_AFTER = 1800  # seconds


def seconds_of(scratch, *command):
    """None if it is stuck."""
    folders = {"TERMSIEVE_CACHE": scratch / "cases", "NUMBA_CACHE_DIR": scratch / "kernels"}
    options = {"cwd": CLONE, "env": os.environ | folders, "capture_output": True, "text": True}
    started = time.perf_counter()
    try:
        done = subprocess.run([sys.executable, "-m", *command], timeout=STUCK_AFTER, **options)
    except subprocess.TimeoutExpired:
        return None
    if done.returncode:
        raise RuntimeError(done.stderr)
    return time.perf_counter() - started


def main_job(scratch):
    return seconds_of(scratch, "termsieve", "reproduce", "--output-dir", scratch / "outputs")


def stress(scratch, notebook_runs=30, job_runs=5):
    def by_papermill(path, run):
        folder = ("-p", "output_dir", scratch / str(run))
        return seconds_of(scratch, "papermill", path, scratch / f"{run}.ipynb", *folder)

    def report(name, times):
        ended = [seconds for seconds in times if seconds is not None]
        print(f"{name}: {len(ended)} of {len(times)} ended, within {max(ended):.0f} s", flush=True)

    spin = [sys.executable, "-c", "while True: pass"]
    busy = [subprocess.Popen(spin) for _ in range(os.cpu_count())]
    try:
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            for path in (next(CLONE.glob(f"notebooks/{n}_*.ipynb")) for n in ("06", "11")):
                runs = pool.map(by_papermill, [path] * notebook_runs, range(notebook_runs))
                report(path.name, list(runs))
        report("termsieve reproduce", [main_job(scratch) for _ in range(job_runs)])
    finally:
        for process in busy:
            process.kill()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stress", action="store_true")
    compileall.compile_dir(CLONE / "lib", quiet=1)  # as an installation does
    with tempfile.TemporaryDirectory() as name:
        if parser.parse_args().stress:
            return stress(Path(name))
        for run in ("cold", "warm"):
            print(f"{run}: {main_job(Path(name)):.0f} s on {os.cpu_count()} cores", flush=True)


if __name__ == "__main__":
    main()
