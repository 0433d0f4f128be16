import signal
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import psutil
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from termsieve.book.runner import choose, parse_parameters
from termsieve.cli import main

KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


def write(name, parameters, *sources):
    defaults = f"profile = 'quick'\noutput_dir = None\n{parameters}"
    cells = [new_code_cell(defaults, metadata={"tags": ["parameters"]})]
    cells += map(new_code_cell, sources)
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


@pytest.mark.parametrize(
    ("numbers", "expected"),
    [([], ["01", "07", "00"]), (["7"], ["07"]), (["0", "07", "1", "7"], ["01", "07", "00"])],
)
def test_notebooks_run_in_order_with_the_overview_last(numbers, expected):
    assert [path.name[:2] for path in choose(Path("notebooks"), numbers)] == expected


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("5", 5),
        ("-1", -1),
        ("10_000", 10_000),
        (".5", 0.5),
        ("1e-3", 0.001),
        ("false", False),
        ("True", True),
        ("None", None),
        ("[20, 60]", [20, 60]),
        ("[chi, ig]", ["chi", "ig"]),
        ("'5'", "5"),
        *((text, text) for text in ("|", ",", " ", "", "-", "no", "none", "007", "2024-01-01")),
        *((text, text) for text in ("Oil: up #1", "12:30", r"\S+", "~", "a=b", "@home")),
    ],
)
def test_a_value_is_a_number_a_flag_a_list_or_the_text_as_typed(text, value):
    parsed = parse_parameters([["a", text], [f"b={text}"]])
    assert parsed == {"a": value, "b": value}
    assert type(parsed["a"]) is type(value)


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
        ("8", "no notebook 08. Choose from: 00, 01, 07."),
        ("7 --in-place -p generations 5", "own defaults"),
        ("7 --in-place --profile full", "own defaults"),
    ],
)
def test_a_bad_option_fails_by_name_before_anything_runs(capsys, options, cause):
    assert main(["reproduce", *options.split()]) == 2
    out, err = capsys.readouterr()
    assert cause in err
    assert not out and not Path("outputs").exists()


def test_a_failing_notebook_stops_the_run_and_leaves_the_earlier_file(capsys):
    earlier = Path("outputs/quick/notebooks/01_broken.ipynb")
    earlier.parent.mkdir(parents=True)
    earlier.write_text("earlier")
    assert main(["reproduce"]) == 1
    said = capsys.readouterr().err
    assert "01_broken.ipynb failed in\n\n1 / 0\n\nZeroDivisionError" in said
    assert list(earlier.parent.iterdir()) == [earlier]
    assert earlier.read_text() == "earlier"


def test_in_place_stores_outputs_and_no_trace_of_the_run():
    bar = "import sys\nfor _ in __import__('tqdm').tqdm([1], leave=False, disable=False): pass"
    write("02_bar.ipynb", "", bar, "print(1, flush=True); print(2)", "print(3, file=sys.stderr)")
    assert main(["reproduce", "2", "--in-place"]) == 0
    assert printed("notebooks/02_bar.ipynb") == ["1\n2\n", "3\n"]
    stored = Path("notebooks/02_bar.ipynb").read_text()
    assert not any(trace in stored for trace in ("papermill", "injected", "iopub", "version"))


def meeting(own, other):
    """A cell that ends only once the other notebook has begun."""
    return (
        f"import pathlib, time\npathlib.Path('{own}').touch()\nfor _ in range(600):\n"
        f"    if pathlib.Path('{other}').exists(): break\n    time.sleep(0.1)\n"
        "else: raise TimeoutError"
    )


def test_the_two_strands_run_at_once_and_the_overview_after_both():
    write("10_left.ipynb", "", meeting("left", "right"))
    write("11_right.ipynb", "", meeting("right", "left"))
    write(
        "00_overview.ipynb", "", "import os; print(sorted(os.listdir(f'{output_dir}/notebooks')))"
    )
    assert main(["reproduce", "0", "10", "11"]) == 0
    seen = printed("outputs/quick/notebooks/00_overview.ipynb")
    assert seen == ["['10_left.ipynb', '11_right.ipynb']\n"]


@pytest.mark.parametrize("options", ["--profile full", "-p n_jobs 1"])
def test_the_full_profile_or_a_number_of_workers_runs_one_notebook_at_a_time(options, capsys):
    write("11_right.ipynb", "n_jobs = -1")
    assert main(["reproduce", "7", "11", *options.split()]) == 0
    said = capsys.readouterr().out
    assert said.index("07 done") < said.index("11_right.ipynb")


def test_a_failure_in_one_strand_fails_the_run_before_the_overview(capsys):
    write("11_right.ipynb", "")
    assert main(["reproduce", "0", "1", "7", "11"]) == 1
    out, err = capsys.readouterr()
    assert "01_broken.ipynb failed" in err
    assert "07_search" not in out and "00_overview" not in out


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_stopped_run_leaves_no_worker_behind(stop):
    for name in ("10_left", "11_right"):
        start = "import os, time\nworker = __import__('subprocess').Popen(['sleep', '100'])"
        write(f"{name}.ipynb", "", start, "os.mkdir(f'{worker.pid}.pid')\ntime.sleep(100)")
    run = subprocess.Popen(
        [sys.executable, "-m", "termsieve", "reproduce", "10", "11"],
        # A test run in the background would pass on its deafness to Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while len(marks := list(Path().glob("*.pid"))) < 2:
        assert run.poll() is None
        time.sleep(0.1)
    workers = [psutil.Process(int(mark.stem)) for mark in marks]
    run.send_signal(stop)
    assert run.wait(60) == 130
    _, left = psutil.wait_procs(workers, timeout=5)
    assert [worker for worker in left if worker.status() != psutil.STATUS_ZOMBIE] == []
