"""The book as a static site: `sphinx-build -W -c docs/site . build/site`.

The whole clone is the source, so that a link means the same here as on a repository page.
"""

import csv
import json
import re
import shutil
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path
from typing import Any

import nbformat
from bs4 import BeautifulSoup
from myst_parser.mdit_to_docutils.base import default_slugify
from sphinx.application import Sphinx

HERE = Path(__file__).resolve().parent
TABLES = HERE.parents[1] / "outputs" / "tables"
# Links spell a heading as JupyterLab needs it, with its capitals. The site's anchors have none.
_ANCHOR = re.compile(r"(\]\([\w./-]*#)([^)\s]+)")
_SOLUTION_PROMPTS = {
    "code_prompt_show": "Show the solution",
    "code_prompt_hide": "Hide the solution",
}

project = "termsieve"
release = metadata.version(project)
root_doc = "README"
include_patterns = [
    "README.md",
    "data/README.md",
    "docs/*.md",
    "docs/site/*.rst",
    "notebooks/*.ipynb",
]
exclude_patterns = [".*", "build", "lib", "outputs", "tests", "**/.ipynb_checkpoints"]
extensions = [
    "myst_nb",
    "sphinx.ext.autodoc",
    "numpydoc",
    "sphinx.ext.mathjax",
    "sphinx-mathjax-offline",
]

nb_execution_mode = "off"  # the stored outputs are the ones that nbval checks
nb_render_markdown_format = "myst"  # for the tables and links that cells show
nb_code_prompt_show, nb_code_prompt_hide = "Show the code", "Hide the code"
myst_enable_extensions = ["dollarmath"]
myst_dmath_double_inline = True
myst_heading_anchors = 4

smartquotes = False  # they would turn the quotes and dashes of options into other signs
default_role = "code"
autodoc_default_options = {"members": True, "inherited-members": True, "member-order": "bysource"}
autodoc_typehints = "none"  # the docstrings give the types
numpydoc_show_class_members = False
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_title = project
html_static_path = ["static"]
html_css_files = ["book.css"]
html_js_files = ["book.js"]
html_copy_source = False
html_show_copyright = False


def _prepare(app: Sphinx, page: str, source: list[str]) -> None:
    """Give the front page the contents, and a notebook its downloads and MyST-NB's tags."""
    if page == root_doc:
        source[0] += "\n" + (HERE / "contents.txt").read_text(encoding="utf-8")
    if page.startswith("notebooks/"):
        notebook, name, cells = nbformat.reads(source[0], 4), Path(page).name, []
        title, _, rest = notebook.cells[0].source.partition("\n")
        download = f"{{download}}`Download this notebook <{name}.ipynb>`"
        notebook.cells[0].source = f"{title}\n\n{download}\n{rest}"
        for number, cell in enumerate(notebook.cells):
            tags = cell.metadata.get("tags", [])
            if "interactive" in tags:
                tags.append("remove-input")
            if "solution" in tags:
                tags.append("hide-input")
                cell.metadata.mystnb = _SOLUTION_PROMPTS
            links = list(_csv_links(cell, Path(app.outdir, "tables", f"{name}_{number}.csv")))
            cells += [cell, *map(nbformat.v4.new_markdown_cell, links)]
        notebook.cells = cells
        source[0] = json.dumps(notebook)
    source[0] = _ANCHOR.sub(
        lambda link: link[1] + default_slugify(link[2].replace("-", " ")), source[0]
    )


def _csv_links(cell: nbformat.NotebookNode, spare: Path) -> Iterator[str]:
    """Links to the committed tables that a cell saves, or else to a copy of the one it shows."""
    names = re.findall(r'"(\w+)"', cell.source) if re.search(r"table\(", cell.source) else []
    saved = [name for name in names if (TABLES / "latex" / f"{name}.tex").is_file()]
    pages = (output.get("data", {}).get("text/html", "") for output in cell.get("outputs", []))
    shown = BeautifulSoup("".join(pages), "html.parser")("table")
    if cell.cell_type != "code" or "solution" in cell.metadata.get("tags", []):
        return
    for name in dict.fromkeys(saved):
        file = f"{name}_both.csv" if (TABLES / f"{name}_both.csv").is_file() else f"{name}.csv"
        yield f"{{download}}`{file} <../outputs/tables/{file}>`"
    if shown and not saved:
        spare.parent.mkdir(parents=True, exist_ok=True)
        with spare.open("w", encoding="utf-8-sig", newline="") as file:
            csv.writer(file).writerows(
                [
                    one.get_text()
                    for one in row(["th", "td"])
                    for _ in range(int(one.get("colspan", 1)))
                ]
                for row in shown[0]("tr")
            )
        yield f'<p><a href="../tables/{spare.name}" download>This table as CSV</a></p>'


def _is_foreign(app: Sphinx, kind: str, name: str, member: Any, *_: Any) -> bool | None:
    """Leave out the methods that come from scikit-learn or from Python itself."""
    home = getattr(getattr(member, "__objclass__", member), "__module__", None) or project
    return None if home.startswith(project) else True


def _add_index(app: Sphinx, error: Exception | None) -> None:
    if error is None and app.builder.name == "html":
        shutil.copy(app.outdir / f"{root_doc}.html", app.outdir / "index.html")


def setup(app: Sphinx) -> None:
    app.connect("source-read", _prepare)
    app.connect("autodoc-skip-member", _is_foreign)
    app.connect("build-finished", _add_index)
