"""Imported once by the process from which every kernel is forked.

Loading these libraries takes longer than most notebooks' own work. Only other projects' code is
loaded here, so each notebook still starts from nothing of its own.
"""

import gc
import io
import os
import signal
from contextlib import suppress
from importlib import import_module

_LIBRARIES = (
    "ipykernel.kernelapp",
    "ipykernel.debugger",
    "matplotlib.pyplot",
    "numba",
    "pandas",
    "pandas.io.formats.style",
    "sklearn.feature_extraction.text",
    "sklearn.feature_selection",
    "sklearn.naive_bayes",
    "sklearn.pipeline",
    "sklearn.svm",
)

# Stopping is the command's job: it ends the kernels, and this process ends with it.
for _signal in (signal.SIGINT, signal.SIGTERM):
    signal.signal(_signal, signal.SIG_IGN)
os.environ["PYDEVD_DISABLE_FILE_VALIDATION"] = "1"  # or the idle debugger prints a warning
gc.disable()
for _name in _LIBRARIES:
    with suppress(ImportError):  # the notebook that needs it will say so
        import_module(_name)

# numba and matplotlib load much of themselves only on first use.
import_module("numba").njit(lambda: 0)()
with import_module("matplotlib").rc_context({"pdf.fonttype": 42}):
    _figure = import_module("matplotlib.figure").Figure(figsize=(1, 1))
    _figure.text(0, 0, "a")
    for _format in ("png", "pdf"):
        _figure.savefig(io.BytesIO(), format=_format)

# All this lives as long as a kernel does, so its collector need never look through it.
gc.freeze()
gc.enable()
