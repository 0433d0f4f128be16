"""A small package of kernels is written, edited and imported anew, as a new process would."""

import importlib
import sys
import tempfile

import pytest

FILES = {
    "__init__": "from .helpers import stepped\n",
    "constants": "STEP = 1\n",
    "helpers": (
        "from termsieve._kernels import inlined\n"
        "from .constants import STEP\n"
        "@inlined\n"
        "def stepped(x):\n"
        "    return x + STEP\n"
    ),
    "main": (
        "from termsieve._kernels import kernel\n"
        "from toy_kernels import stepped\n"
        "@kernel\n"
        "def twice(x):\n"
        "    return 2 * stepped(x)\n"
    ),
}


@pytest.fixture(params=["import stepped", "import helpers; stepped = helpers.stepped"])
def imported(request, tmp_path, monkeypatch):
    """The kernel, after writing the package with `old` replaced by `new` in every file."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    (tmp_path / "toy_kernels").mkdir()

    def forget():
        for name in [name for name in sys.modules if name.startswith("toy_kernels")]:
            del sys.modules[name]

    def load(old="", new=""):
        for name, source in FILES.items():
            source = source.replace("toy_kernels import stepped", f"toy_kernels {request.param}")
            file, source = tmp_path / "toy_kernels" / f"{name}.py", source.replace(old, new)
            if not file.exists() or file.read_text() != source:  # some numbas go by the file's time
                file.write_text(source)
        forget()
        return importlib.import_module("toy_kernels.main").twice

    yield load
    forget()


@pytest.mark.parametrize(("old", "new", "expected"), [("= 1", "= 5", 30), ("x +", "x -", 18)])
def test_an_edit_to_a_file_behind_the_package_is_compiled(imported, old, new, expected):
    first = imported()
    assert first(10) == 22
    edited = imported(old, new)
    assert edited(10) == expected
    assert edited.source_stamp != first.source_stamp


def test_after_a_new_comment_the_code_comes_from_the_cache(imported):
    first = imported()
    first(10)
    again = imported("STEP = 1", "STEP = 1  # the least")
    assert again(10) == 22
    assert again.source_stamp == first.source_stamp
    assert again.stats.cache_hits.total() == 1


def test_with_no_writable_folder_a_kernel_runs_uncached(imported, monkeypatch):
    def refuse(**_):
        raise PermissionError

    # This is how numba tries a folder. Modes would not do: they do not stop root.
    monkeypatch.setattr(tempfile, "TemporaryFile", refuse)
    uncached = imported()
    assert uncached(10) == 22
    assert uncached.stats.cache_path is None
