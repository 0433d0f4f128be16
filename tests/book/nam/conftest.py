import ast

import nbformat
import pytest

from termsieve._places import BUNDLE


@pytest.fixture(scope="session")
def notebook():
    """The imports and functions of a notebook, so that its own calls of `compare` are tested."""

    def definitions(number):
        [path] = (BUNDLE / "notebooks").glob(f"{number:02}_*.ipynb")
        cells = [cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
        module = ast.parse("\n".join(cells))
        kinds = ast.Import | ast.ImportFrom | ast.FunctionDef
        module.body = [node for node in module.body if isinstance(node, kinds)]
        names = {"__name__": "__main__"}
        exec(compile(module, path.name, "exec"), names)
        return names

    return definitions
