"""Settings for all tests: the library's, the doctests, and nbval's runs of the notebooks."""

import os
import tempfile

import pytest

# Kernels and workers inherit these. The cache starts empty, so every number is computed again.
if "PYTEST_XDIST_WORKER" not in os.environ:
    _cold_cache = tempfile.TemporaryDirectory(prefix="termsieve-cache-")
    os.environ["TERMSIEVE_CACHE"] = _cold_cache.name


@pytest.fixture(autouse=True)
def _doctests_write_to_an_empty_folder(request):
    if isinstance(request.node, pytest.DoctestItem):
        request.getfixturevalue("monkeypatch").chdir(request.getfixturevalue("tmp_path"))
