"""Settings under which nbval reruns the notebooks."""

import os
from contextlib import nullcontext

import pytest

from termsieve.book.batch.schedule import cores_each

os.environ["TQDM_DISABLE"] = "1"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup():
    """With a test on every core, a notebook would only lose time by starting workers."""
    with cores_each(1) if "PYTEST_XDIST_WORKER" in os.environ else nullcontext():
        return (yield)
