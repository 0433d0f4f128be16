import os
import runpy
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from termsieve import load_corpus
from termsieve.comparison import cache
from termsieve.comparison.cache import code_hash, run_cells


@pytest.fixture(autouse=True)
def cold_cache(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TERMSIEVE_CACHE", str(tmp_path / "cache"))


def computed():
    """The cells that have run since the last call."""
    log = Path("log")
    log.touch()
    cells = log.read_text().split()
    log.unlink()
    return list(map(int, cells))


def scaled(data, factor, offset=0):
    with Path("log").open("a") as log:
        print(factor, file=log)
    return int(getattr(data, "counts", data).sum()) * factor + offset


def run(data, *cells, function=scaled):
    return run_cells(function, data, cells, n_jobs=1)


def test_only_cells_with_new_settings_are_computed():
    data = np.arange(3)
    assert run(data, {"factor": 1}, {"factor": 2, "offset": 1}, {"factor": 1}) == [3, 7, 3]
    assert computed() == [1, 2]
    assert run(data, {"factor": 3}, {"offset": 1, "factor": 2}, {"factor": 2}) == [9, 7, 6]
    assert computed() == [3, 2]


def test_other_data_is_computed_anew_and_an_equal_copy_is_not():
    corpus = load_corpus("reuters", stemmer=None)
    arrays = (np.arange(3), np.arange(3), np.arange(4))
    corpora = (corpus.rows([0, 1]), corpus.rows([0, 1]), corpus.rows([0, 2]))
    for first, copy, other in (arrays, corpora):
        for data, expected in ((first, [1]), (copy, []), (other, [1])):
            run(data, {"factor": 1})
            assert computed() == expected


def test_another_version_of_a_package_is_computed_anew(monkeypatch):
    run(np.arange(3), {"factor": 1})
    upgraded = cache.package_versions() | {"scipy": "99"}
    monkeypatch.setattr(cache, "package_versions", lambda: upgraded)
    run(np.arange(3), {"factor": 1})
    assert computed() == [1, 1]


def test_a_change_to_a_helper_of_the_function_is_computed_anew():
    results = []
    for step in (1, 2):
        path = Path(f"study_{step}.py").resolve()
        path.write_text(f"STEP = {step}\ndef cell(data): return data + STEP\n")
        results += run(10, {}, function=runpy.run_path(str(path))["cell"])
    assert results == [11, 12]


def test_the_code_is_what_the_study_imports_from_the_package_and_no_more(tmp_path, monkeypatch):
    def hashed(release, **changes):
        modules = {
            "study": "def cell():\n    from termsieve import near\n",
            "near": "import termsieve.far\n",
            "far": "",
            "unused": "",
        } | changes
        (package := tmp_path / release / "termsieve").mkdir(parents=True)
        for name, source in modules.items():
            (package / f"{name}.py").write_text(source)
        monkeypatch.setattr(cache, "_LIBRARY", package.parent)
        monkeypatch.setattr(cache, "_imported_files", uncached)
        return code_hash(runpy.run_path(str(package / "study.py"))["cell"])

    uncached = getattr(cache._imported_files, "__wrapped__", cache._imported_files)
    assert hashed("a") == hashed("b", unused="x = 1") != hashed("c", far="x = 1")


def test_a_cell_that_fails_is_not_kept_and_those_before_it_are():
    with pytest.raises(TypeError):
        run(np.arange(3), {"factor": 1}, {"factor": 2, "offset": None})
    with pytest.raises(TypeError):
        run(np.arange(3), {"factor": 1}, {"factor": 2, "offset": None})
    assert computed() == [1, 2, 2]


KILLED_AT_ITS_THIRD_CELL = """
import os, signal, sys
from termsieve.comparison.cache import run_cells

def square(data, n):
    if n == 2 and "kill" in sys.argv:
        os.kill(os.getpid(), signal.SIGKILL)
    with open("log", "a") as log:
        print(n, file=log)
    return n * n

print(run_cells(square, None, [{"n": n} for n in range(4)], n_jobs=1))
"""


@pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL")
def test_a_killed_study_resumes_where_it_was():
    Path("study.py").write_text(KILLED_AT_ITS_THIRD_CELL)
    killed = subprocess.run([sys.executable, "study.py", "kill"], capture_output=True)
    assert (killed.returncode, computed()) == (-signal.SIGKILL, [0, 1])
    resumed = subprocess.run([sys.executable, "study.py"], capture_output=True, text=True)
    assert (resumed.stdout, computed()) == ("[0, 1, 4, 9]\n", [2, 3])


def test_two_workers_give_the_results_of_one_in_the_order_of_the_cells(monkeypatch):
    def draw(data, seed):
        return np.random.default_rng(seed).permutation(data)[:3].tolist(), os.getpid()

    cells, runs = [{"seed": seed} for seed in range(6)], []
    for n_jobs in (1, 2):
        monkeypatch.setenv("TERMSIEVE_CACHE", f"cache-{n_jobs}")
        runs.append(list(zip(*run_cells(draw, np.arange(99), cells, n_jobs=n_jobs), strict=True)))
    (alone, _), (shared, processes) = runs
    assert list(alone) == list(shared) == [draw(np.arange(99), seed)[0] for seed in range(6)]
    assert os.getpid() not in processes


def test_functions_that_a_key_cannot_tell_apart_are_refused():
    factor = 2

    def scaled(data):
        return data * factor

    for function in (scaled, lambda data: data):
        with pytest.raises(ValueError, match="lambda or a closure"):
            run_cells(function, 1, [{}])
