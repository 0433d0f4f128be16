"""Execute a notebook through papermill, into a clean file."""

import logging
import re
import sys
from pathlib import Path
from typing import Any

import nbformat
import papermill
from nbclient.exceptions import CellTimeoutError, DeadKernelError

from termsieve._files import write_text
from termsieve.book.batch.launch import OwnKernelManager

_KERNEL = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")
# tqdm redraws its line after a carriage return, and moves up a line for a nested bar.
_PROGRESS_BAR = re.compile(r"\r[^\r\n]*(?:\d+%\||it/s|s/it)[^\r\n]*|\r *(?=\r|$)|\x1b\[A")


class NotebookError(RuntimeError):
    """A cell raised an error, or the kernel died."""


def execute(source: Path, target: Path, parameters: dict[str, Any], limit: int | None) -> None:
    """Run a notebook, and write it only if every cell succeeds within `limit` seconds."""
    started: list[str] = []

    def note_start(cell: nbformat.NotebookNode, cell_index: int) -> None:
        lines = (line for line in cell.source.splitlines() if line and line[0] != "#")
        started.append(f"cell {len(started) + 1} ({next(lines, ''):.50})")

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
            execution_timeout=limit,
            on_cell_execute=note_start,
            # Under load, a kernel logs its own shutdown as an error.
            extra_arguments=["--IPKernelApp.log_level=CRITICAL"],
        )
    except papermill.PapermillExecutionError as error:
        cause = _COLOUR_CODE.sub("", f"{error.ename}: {error.evalue}")
        raise NotebookError(f"{source.name} failed in\n\n{error.source}\n\n{cause}") from error
    except CellTimeoutError as error:
        raise NotebookError(
            f"{source.name}: {started[-1]} ran for more than {limit} s. "
            "--cell-timeout sets another limit, and 0 sets none."
        ) from error
    except DeadKernelError as error:
        raise NotebookError(f"The kernel of {source.name} died. Is memory short?") from error
    write_text(target, nbformat.writes(_tidied(notebook)) + "\n")


class _Skips:
    """Of all that a notebook prints, passes on its notes about missing corpora."""

    def write(self, text: str) -> None:
        for line in text.splitlines():
            if line.startswith("Skipping "):
                print(line, flush=True)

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
