"""Choose notebooks, check their parameters, and execute them into clean files."""

import ast
import difflib
import logging
import re
import sys
from pathlib import Path
from typing import Any

import nbformat
import papermill
import yaml
from nbclient.exceptions import DeadKernelError

from termsieve._files import write_text

_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")
# tqdm redraws its line after a carriage return, and moves up a line for a nested bar.
_PROGRESS_BAR = re.compile(r"\r[^\r\n]*(?:\d+%\||it/s|s/it)[^\r\n]*|\r *(?=\r|$)|\x1b\[A")
_NUMBER = re.compile(
    r"-?(?:0|[1-9](?:_?\d)*|(?=\.\d))(?P<fraction>\.\d+)?(?P<exponent>[eE][-+]?\d+)?", re.ASCII
)


class NotebookError(RuntimeError):
    """A cell raised an error, or the kernel died."""


def choose(folder: Path, numbers: list[str]) -> list[Path]:
    """The notebooks with these numbers, or all. The overview reads the others, so it runs last."""
    known = {path.name[:2]: path for path in sorted(folder.glob("[0-9][0-9]_*.ipynb"))}
    chosen = {number.zfill(2) for number in numbers} or set(known)
    if unknown := sorted(chosen - set(known)):
        raise ValueError(f"There is no notebook {unknown[0]}. Choose from: {', '.join(known)}.")
    return [known[number] for number in sorted(chosen, key=lambda number: (number == "00", number))]


def parse_parameters(given: list[list[str]]) -> dict[str, Any]:
    """The names and values of the -p options."""
    parameters = {}
    for words in given:
        pair = words[0].split("=", 1) if len(words) == 1 else words
        if len(pair) != 2:
            raise ValueError(
                f"-p takes NAME VALUE or NAME=VALUE, not {' '.join(words)!r}. "
                "Notebook numbers go before it."
            )
        try:
            parameters[pair[0]] = _value(pair[1])
        except yaml.YAMLError as error:
            raise ValueError(
                f"The value of {pair[0]}, {pair[1]!r}, opens a list or a quotation but is not "
                "one. If it is text, put it in a second pair of quotes."
            ) from error
    return parameters


def share_out(parameters: dict[str, Any], paths: list[Path]) -> list[dict[str, Any]]:
    """Each notebook's part of the parameters. One that no notebook takes is an error."""
    declared = [_declared(path) for path in paths]
    known = sorted(set().union(*declared))
    for name in parameters:
        if name not in known:
            close = difflib.get_close_matches(name, known, n=1)
            hint = f"Did you mean {close[0]!r}?" if close else f"They take: {', '.join(known)}."
            raise ValueError(f"None of the chosen notebooks has a parameter {name!r}. {hint}")
    return [{name: parameters[name] for name in parameters if name in own} for own in declared]


def execute(source: Path, target: Path, parameters: dict[str, Any]) -> None:
    """Run a notebook in the current folder, and write it only if every cell succeeds."""
    logging.getLogger("papermill").setLevel(logging.ERROR)
    try:
        notebook = papermill.execute_notebook(
            source,
            None,
            parameters,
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


def _value(text: str) -> Any:
    """A number, a flag, None or a list, if it is written as one; else the text as typed.

    YAML alone would read the separator | as "", the column `no` as False, and stop at a #.
    """
    if number := _NUMBER.fullmatch(text):
        return float(text) if number["fraction"] or number["exponent"] else int(text)
    if text.lower() in ("true", "false", "null") or text.startswith(("[", "{", "'", '"')):
        return yaml.safe_load(text)
    return None if text == "None" else text


def _declared(path: Path) -> set[str]:
    cells = nbformat.read(path, as_version=4).cells
    code = "\n".join(cell.source for cell in cells if "parameters" in cell.metadata.get("tags", []))
    names = (node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}


def _tidied(notebook: nbformat.NotebookNode) -> nbformat.NotebookNode:
    """Without timings and progress bars, so that an equal run gives an equal file."""
    notebook.metadata = {
        "kernelspec": notebook.metadata.kernelspec,
        "language_info": {"name": "python", "pygments_lexer": "ipython3"},
    }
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
