"""Execute a notebook through papermill, into a clean file."""

import logging
import re
import sys
from pathlib import Path
from typing import Any

import nbformat
import papermill
from nbclient.exceptions import DeadKernelError

from termsieve._files import write_text
from termsieve.book.batch.launch import OwnKernelManager

_KERNEL = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")
# tqdm redraws its line after a carriage return, and moves up a line for a nested bar.
_PROGRESS_BAR = re.compile(r"\r[^\r\n]*(?:\d+%\||it/s|s/it)[^\r\n]*|\r *(?=\r|$)|\x1b\[A")


class NotebookError(RuntimeError):
    """A cell raised an error, or the kernel died."""


def execute(source: Path, target: Path, parameters: dict[str, Any]) -> None:
    """Run a notebook in the current folder, and write it only if every cell succeeds."""
    # What it would log of a failure is in the error that it raises.
    logging.getLogger("papermill").setLevel(logging.CRITICAL)
    try:
        notebook = papermill.execute_notebook(
            source,
            None,
            parameters,
            kernel_manager_class=OwnKernelManager,
            progress_bar=False,
            log_output=True,
            stdout_file=_Skips(),
            stderr_file=sys.stderr,
            # Under load, a kernel logs its own shutdown as an error.
            extra_arguments=["--IPKernelApp.log_level=CRITICAL"],
        )
    except papermill.PapermillExecutionError as error:
        cause = _COLOUR_CODE.sub("", f"{error.ename}: {error.evalue}")
        raise NotebookError(f"{source.name} failed in\n\n{error.source}\n\n{cause}") from error
    except DeadKernelError as error:
        raise NotebookError(f"The kernel of {source.name} died. Is memory short?") from error
    write_text(target, nbformat.writes(_tidied(notebook)) + "\n")


class _Skips:
    """Of all that a notebook prints, passes on its notes about missing corpora."""

    def write(self, text: str) -> None:
        for line in text.splitlines():
            if line.startswith("Skipping "):
                print(f"      {line}", flush=True)

    def flush(self) -> None:
        sys.stdout.flush()


def _tidied(notebook: nbformat.NotebookNode) -> nbformat.NotebookNode:
    """Without timings and progress bars, so that an equal run gives an equal file."""
    # As JupyterLab writes them, or it would mark the notebook changed on opening it.
    notebook.metadata = {"kernelspec": _KERNEL, "language_info": notebook.metadata.language_info}
    for cell in notebook.cells:
        tags = cell.metadata.get("tags", [])
        cell.metadata = {"tags": tags} if tags else {}
        if cell.cell_type != "code":
            continue
        if "solution" in tags:
            cell.metadata.collapsed = True
            cell.metadata.jupyter = {"outputs_hidden": True, "source_hidden": True}
        if "interactive" in tags:  # a control is dead without its kernel
            cell.outputs = []
        kept: list[nbformat.NotebookNode] = []
        for output in cell.outputs:
            stream = output.get("name")
            if stream == "stderr":
                output.text = _PROGRESS_BAR.sub("", output.text)
                if not output.text.strip():
                    continue
            if stream and kept and kept[-1].get("name") == stream:
                kept[-1].text += output.text
            else:
                kept.append(output)
        cell.outputs = kept
    return notebook
