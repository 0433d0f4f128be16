import ast
import subprocess
import sys
from pathlib import Path

import termsieve

PACKAGE = Path(termsieve.__file__).parent
EXTRAS = [
    "IPython",
    "dask",
    "distributed",
    "ipykernel",
    "ipywidgets",
    "jinja2",
    "matplotlib",
    "nbclient",
    "nbformat",
    "papermill",
    "seaborn",
    "yaml",
]

# A part may import the parts of its own line and of the lines above it.
LAYERS = [
    {"_files", "_places", "published", "text"},
    {"corpora"},
    {"filters"},
    {"evaluation", "greedy", "solvers"},
    {"genetic", "selection"},
    {"cluster", "studies"},
    {"display"},
    {"book"},
    {"commands"},
    {"cli"},
    {"__main__"},
]
LAYER = {part: level for level, parts in enumerate(LAYERS) for part in parts}


def imported(node):
    """The names that running this code can import."""
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        yield from (f"{node.module}.{alias.name}" for alias in node.names)
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            yield from imported(child)


IMPORTS = [
    (path.relative_to(PACKAGE).with_suffix("").parts, name.split("."))
    for path in PACKAGE.rglob("*.py")
    if "_bundle" not in path.parts
    for name in imported(ast.parse(path.read_bytes()))
]


def test_only_display_imports_the_plotting_libraries():
    plotters = {module[0] for module, name in IMPORTS if name[0] in ("matplotlib", "seaborn")}
    assert plotters == {"display"}


def test_imports_point_one_way():
    backwards = [
        ("/".join(module), ".".join(name))
        for module, name in IMPORTS
        if name[0] == "termsieve" and LAYER.get(name[1], 0) > LAYER[module[0]]
    ]
    assert backwards == []


WITHOUT_EXTRAS = f"""
import sys
sys.modules.update(dict.fromkeys({EXTRAS}))  # importing one now fails

import termsieve
assert not {{"numpy", "sklearn"}} & set(sys.modules), "the command would start slowly"

from termsieve import FilterSelector, GreedySelector, TermCounter
counts = TermCounter().fit_transform(["oil price", "wheat price"])
for selector in (FilterSelector(k=1), GreedySelector(k=1)):
    selector.fit(counts, ["crude", "grain"])
assert "numba" not in sys.modules, "a filter needs no compiler"

from termsieve import *
from termsieve.cli import main
print(GeneticSelector.__name__, main(["reproduce"]))
"""


def test_the_public_surface_needs_no_extra():
    done = subprocess.run([sys.executable, "-c", WITHOUT_EXTRAS], capture_output=True, text=True)
    assert done.stdout == "GeneticSelector 2\n", done.stderr
    assert "needs the notebooks extra" in done.stderr
