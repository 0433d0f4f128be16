import json
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import psutil
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from termsieve.cli import main

KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


def write(name, parameters, *sources):
    defaults = f"profile = 'quick'\noutput_dir = None\n{parameters}"
    cells = [new_code_cell(defaults, metadata={"tags": ["parameters"]})]
    cells += [new_code_cell(cell) if isinstance(cell, str) else cell for cell in sources]
    nbformat.write(new_notebook(cells=cells, metadata={"kernelspec": KERNEL}), f"notebooks/{name}")


def printed(path):
    cells = nbformat.read(path, 4).cells
    return [output.text for cell in cells for output in cell.outputs]


@pytest.fixture(autouse=True)
def checkout(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in ("lib/termsieve", "notebooks"):
        Path(folder).mkdir(parents=True)
    write("00_overview.ipynb", "", "print(profile)")
    write("01_broken.ipynb", "", "print('so far')", "1 / 0")
    write(
        "07_search.ipynb",
        "generations = 2\nsizes = [1]\nmark = ';'",
        "print(generations, sizes, mark, profile, output_dir)",
        "print('Skipping ohsumed: no file.')",
    )


@pytest.mark.slow
def test_parameters_reach_the_notebooks_that_take_them(tmp_path, capsys):
    sources = {path: path.read_bytes() for path in Path("notebooks").iterdir()}
    options = ["-p", "generations=5", "-p", "sizes", "[20, 60]", "-p", "mark", "|"]
    assert main(["reproduce", "0", "7", *options, "--profile", "full", "--output-dir", "out"]) == 0
    assert printed("out/notebooks/07_search.ipynb")[0] == f"5 [20, 60] | full {tmp_path / 'out'}\n"
    assert printed("out/notebooks/00_overview.ipynb") == ["full\n"]
    assert "generations" not in Path("out/notebooks/00_overview.ipynb").read_text()
    assert "Skipping ohsumed: no file." in capsys.readouterr().out
    assert not Path("out/notebooks/01_broken.ipynb").exists()
    assert {path: path.read_bytes() for path in sources} == sources


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("7 -p generatoins=5", "parameter 'generatoins'. Did you mean 'generations'?"),
        ("0 -p generations 5", "parameter 'generations'. They take: output_dir, profile."),
        ("-p generations", "NAME VALUE or NAME=VALUE"),
        ("-p generations 5 7", "Notebook numbers go before it"),
        ("-p sizes [20,", "The value of sizes"),
        ("8", "notebook '08'. Choose one of: 00, 01, 07."),
        ("7 --output-dir notebooks/07_search.ipynb", "07_search.ipynb is a file"),
        ("7 --output-dir notebooks/07_search.ipynb/out", "07_search.ipynb is a file"),
        ("7 --in-place -p generations 5", "own defaults"),
        ("7 --in-place --profile full", "own defaults"),
    ],
)
def test_a_bad_option_fails_by_name_before_anything_runs(capsys, options, cause):
    assert main(["reproduce", *options.split()]) == 2
    out, err = capsys.readouterr()
    assert cause in err
    assert not out and not Path("outputs").exists()


@pytest.mark.slow
def test_a_failing_notebook_stops_the_run_and_leaves_the_earlier_file(capsys):
    earlier = Path("outputs/quick/notebooks/01_broken.ipynb")
    earlier.parent.mkdir(parents=True)
    earlier.write_text("earlier")
    assert main(["reproduce", "0", "1"]) == 1
    said = capsys.readouterr().err
    assert "01_broken.ipynb failed in\n\n1 / 0\n\nZeroDivisionError" in said
    assert list(earlier.parent.iterdir()) == [earlier]
    assert earlier.read_text() == "earlier"


@pytest.mark.slow
def test_in_place_stores_outputs_and_no_trace_of_the_run():
    write(
        "02_bar.ipynb", "import sys", "print(1, flush=True); print(2)", "print(3, file=sys.stderr)"
    )
    assert main(["reproduce", "2", "--in-place"]) == 0
    assert printed("notebooks/02_bar.ipynb") == ["1\n2\n", "3\n"]
    stored = Path("notebooks/02_bar.ipynb").read_text()
    assert not any(trace in stored for trace in ("papermill", "injected", "iopub"))


@pytest.mark.slow
def test_a_solution_is_folded_and_so_is_its_result():
    code = "from termsieve.book.display import solution\nwith solution(3):\n    print('1 < 2')"
    write("02_tags.ipynb", "", new_code_cell(code, metadata={"tags": ["solution"]}))
    assert main(["reproduce", "2", "--in-place"]) == 0
    _, solution = nbformat.read("notebooks/02_tags.ipynb", 4).cells
    assert solution.metadata.jupyter == {"source_hidden": True}
    [result] = solution.outputs
    assert result.data["text/plain"] == "1 < 2\n"
    assert re.fullmatch(
        "<details>.*solution 3.*1 &lt; 2.*</details>", result.data["text/html"], re.S
    )


@pytest.mark.slow
def test_a_long_tmpdir_does_not_stop_the_run(tmp_path, monkeypatch):
    (folder := tmp_path / ("long" * 50)).mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    assert subprocess.run([sys.executable, "-m", "termsieve", "reproduce", "0"]).returncode == 0


@pytest.mark.slow
def test_a_cell_past_its_time_limit_ends_the_run_with_one_line(capfd):
    write("02_stuck.ipynb", "", "import time", "# a comment\ntime.sleep(1000)")
    assert main(["reproduce", "2", "--cell-timeout", "3"]) == 1
    [line] = capfd.readouterr().err.splitlines()
    assert line.startswith("02_stuck.ipynb: cell 3 (time.sleep(1000)) ran for more than 3 s.")


@pytest.mark.slow
def test_a_run_prints_a_line_a_notebook_and_says_what_to_open(tmp_path, capfd):
    write("02_bar.ipynb", "", "for _ in __import__('tqdm').tqdm([1], disable=False): print(1)")
    assert main(["reproduce", "0", "2"]) == 0
    out, err = capfd.readouterr()
    folder = tmp_path / "outputs" / "quick"
    assert [line.partition(", ")[0] for line in out.splitlines()] == [
        "[1/2] 02_bar.ipynb",
        "[2/2] 00_overview.ipynb",
        f"Tables and figures are in {folder}",
        f"Open {folder / 'notebooks' / '00_overview.ipynb'} in JupyterLab.",
    ]
    assert err == ""


@pytest.mark.slow
def test_each_notebook_has_a_new_kernel_of_the_running_interpreter(tmp_path, monkeypatch):
    spec = tmp_path / "jupyter" / "kernels" / "python3" / "kernel.json"
    spec.parent.mkdir(parents=True)
    spec.write_text(json.dumps({**KERNEL, "argv": ["another-python", "{connection_file}"]}))
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path / "jupyter"))
    cell = "import numpy, sys\nprint(sys.prefix, hasattr(numpy, 'mark'))\nnumpy.mark = 1"
    for name in ("00_overview", "02_first"):
        write(f"{name}.ipynb", "", cell)
    assert main(["reproduce", "0", "2"]) == 0
    assert printed("outputs/quick/notebooks/00_overview.ipynb") == [f"{sys.prefix} False\n"]


@pytest.mark.slow
def test_a_kernel_takes_its_workers_with_it_and_says_nothing_of_them(capfd):
    work = """
import glob, joblib, os, time
def meet():
    os.mkdir(f"{os.getpid()}.pid")
    while len(glob.glob("*.pid")) < 2:
        time.sleep(0.05)
joblib.Parallel(2)(joblib.delayed(meet)() for _ in range(2))
"""
    write("02_workers.ipynb", "", work)
    assert main(["reproduce", "2"]) == 0
    workers = {int(mark.stem) for mark in Path().glob("*.pid")}
    processes = psutil.process_iter(["status"])
    alive = {one.pid for one in processes if one.info["status"] != psutil.STATUS_ZOMBIE}
    assert len(workers) == 2 and not workers & alive
    assert capfd.readouterr().err == ""


@pytest.mark.slow
def test_a_kernel_that_dies_is_named(capsys):
    write("02_killed.ipynb", "", "import os; os._exit(1)")
    assert main(["reproduce", "2"]) == 1
    assert capsys.readouterr().err == "The kernel of 02_killed.ipynb died. Is memory short?\n"


@pytest.mark.slow
def test_only_default_parameters_write_over_the_committed_tables():
    import papermill

    study = (
        "import pandas\nfrom termsieve.book import Book\n"
        "Book(profile, output_dir).table(pandas.DataFrame({'size': sizes}), 'sizes');"
    )
    write("02_sizes.ipynb", "sizes = [1]", study)
    committed, custom = (
        Path(folder, "tables/sizes.csv") for folder in ("outputs", "outputs/custom")
    )
    assert main(["reproduce", "2", "--profile", "full", "-p", "sizes", "[1]"]) == 0
    assert main(["reproduce", "2", "--profile", "full", "-p", "sizes", "[2]"]) == 0
    assert (committed.read_text(), custom.read_text()) == ("size\n1\n", "size\n2\n")
    given = {"profile": "full", "sizes": [3]}
    papermill.execute_notebook("notebooks/02_sizes.ipynb", None, given)
    assert (committed.read_text(), custom.read_text()) == ("size\n1\n", "size\n3\n")


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_stopped_run_says_one_line_and_leaves_no_worker_behind(stop):
    start = "import os, time\nworker = __import__('subprocess').Popen(['sleep', '100'])"
    write("10_long.ipynb", "", start, "os.mkdir(f'{worker.pid}.pid')\ntime.sleep(100)")
    run = subprocess.Popen(
        [sys.executable, "-m", "termsieve", "reproduce", "10"],
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        # A test run in the background would pass on its deafness to Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while not (marks := list(Path().glob("*.pid"))):
        assert run.poll() is None
        time.sleep(0.1)
    worker = psutil.Process(int(marks[0].stem))
    os.killpg(run.pid, stop)  # as a terminal does
    assert run.communicate(timeout=60)[1] == "termsieve reproduce: interrupted.\n"
    assert run.returncode == 130
    _, left = psutil.wait_procs([worker], timeout=1)
    assert not left or worker.status() == psutil.STATUS_ZOMBIE
