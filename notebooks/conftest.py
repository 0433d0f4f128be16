"""Settings under which nbval reruns the notebooks."""

import os

import pytest

from termsieve.book.runner import CORE_LIMITS


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup():
    """With a test on every core, a notebook would only lose time by starting workers."""
    with pytest.MonkeyPatch.context() as environment:
        for name in CORE_LIMITS if "PYTEST_XDIST_WORKER" in os.environ else ():
            environment.setenv(name, "1")
        return (yield)
