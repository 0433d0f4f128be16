import ast
from functools import cache

import nbformat
import numpy as np
import pytest

from termsieve import load_corpus
from termsieve._places import BUNDLE
from termsieve.book.store import load_table
from termsieve.corpora import is_at_hand


class Page(dict):
    __getattr__ = dict.__getitem__


@pytest.fixture(scope="session")
def notebook():
    """A notebook's functions and settings, without the cells that run its experiments."""

    @cache
    def definitions(number):
        [path] = (BUNDLE / "notebooks").glob(f"{number:02}_*.ipynb")
        cells = [cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
        names = Page(__name__="__main__")
        for statement in ast.parse("\n".join(cells)).body:
            used = {node.id for node in ast.walk(statement) if isinstance(node, ast.Name)}
            is_setting = isinstance(statement, ast.Assign | ast.AugAssign)
            defines = ast.Import | ast.ImportFrom | ast.FunctionDef | ast.ClassDef
            if isinstance(statement, defines) or (
                is_setting and not used & {"Book", "load_corpus"}
            ):
                try:
                    exec(compile(ast.Module([statement], []), path.name, "exec"), names)
                except Exception:
                    # What needs a result is left undefined, even if an earlier cell used its name.
                    for target in getattr(statement, "targets", ()):
                        names.pop(ast.unparse(target), None)
        return names

    return definitions


@pytest.fixture(scope="session")
def at_hand():
    @cache
    def load(name):
        if not is_at_hand(name):
            pytest.skip(f"{name} is not at hand")
        return load_corpus(name)

    return load


@pytest.fixture(scope="session")
def committed():
    return lambda name: load_table(BUNDLE / "outputs" / "tables", name)[0]


@pytest.fixture(scope="session")
def check(at_hand):
    def fresh_rows_are_committed(name, corpus, fresh, keys=None, values=None):
        stored, record = load_table(BUNDLE / "outputs" / "tables", f"{name}_{corpus}")
        assert record["data_sha256"] == at_hand(corpus).fingerprint
        values = values or list(fresh.select_dtypes("number").columns.difference(["n_terms"]))
        keys = list(fresh.columns.drop(values)) if keys is None else keys
        expected = fresh[keys].merge(stored, how="left") if keys else stored
        assert len(fresh) and expected[values].notna().all(axis=None)
        np.testing.assert_allclose(
            *(one[values].astype(float) for one in (fresh, expected)), 0, 1e-5
        )

    return fresh_rows_are_committed
