import os
from pathlib import Path
from threading import Barrier

import pytest
from jupyter_client.kernelspec import KernelSpecManager, get_kernel_spec

from termsieve.book.runner import KERNEL, choose, own_kernel, run_all

PATHS = [Path(f"{number}_name.ipynb") for number in ("00", "01", "02", "07", "10")]


@pytest.mark.parametrize(
    ("numbers", "expected"), [([], PATHS), (["7", "0", "07"], [PATHS[0], PATHS[3]])]
)
def test_a_notebook_is_chosen_once_by_its_number(tmp_path, numbers, expected):
    for path in PATHS:
        (tmp_path / path).touch()
    assert choose(tmp_path, numbers) == [tmp_path / path for path in expected]


def test_one_at_a_time_they_run_in_order_with_the_overview_last():
    ran = []
    run_all(ran.append, PATHS, 1)
    assert ran == [*PATHS[1:], PATHS[0]]


def test_two_at_a_time_the_longest_start_and_the_overview_waits_for_all():
    ended, pair = [], Barrier(2, timeout=30)

    def execute(path):
        if path != PATHS[0]:
            pair.wait()
        ended.append(path.name[:2])
        if path != PATHS[0]:
            pair.wait()

    run_all(execute, PATHS, 2)
    assert (set(ended[:2]), set(ended[2:4]), ended[4:]) == ({"07", "10"}, {"01", "02"}, ["00"])


def test_after_a_failure_no_notebook_starts():
    started = []

    def execute(path):
        started.append(path)
        raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        run_all(execute, PATHS, 1)
    assert started == [PATHS[1]]


def test_the_kernel_is_known_only_inside_and_the_users_limit_on_cores_stands(monkeypatch):
    monkeypatch.delenv("LOKY_MAX_CPU_COUNT", raising=False)
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    with own_kernel(cores=1):
        limits = os.environ | get_kernel_spec(KERNEL).env
    assert (limits["LOKY_MAX_CPU_COUNT"], limits["OMP_NUM_THREADS"]) == ("1", "3")
    assert KERNEL not in KernelSpecManager().find_kernel_specs()
    assert "LOKY_MAX_CPU_COUNT" not in os.environ
