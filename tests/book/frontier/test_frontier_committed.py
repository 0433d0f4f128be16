"""Recompute a few cells of notebook 14's stored tables."""

import numpy as np
import pytest

from termsieve import compare, load_corpus
from termsieve._places import BUNDLE
from termsieve.book.store import load_table
from termsieve.corpora import is_at_hand

CASE = ["method", "classifier", "k", "fold"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "folds", "methods", "sizes"),
    [
        ("reuters", None, ["greedy", "ig"], [10, 50]),
        ("reuters-90", None, ["greedy"], [10]),
        ("oh15", 3, ["greedy", "exfcfs", "l1"], [20, 200]),
    ],
)
def test_stored_scores(name, folds, methods, sizes):
    if not is_at_hand(name):
        pytest.skip(f"{name} is not at hand")
    corpus = load_corpus(name)
    stored, record = load_table(BUNDLE / "outputs" / "tables", f"frontier_{name}")
    assert record["data_sha256"] == corpus.fingerprint
    fresh = compare(
        corpus, methods, sizes, ["svm", "nb"], folds=folds, n_jobs=1, cache=False
    ).scores
    expected = fresh[CASE].merge(stored, how="left")
    np.testing.assert_allclose(fresh["macro_f1"], expected["macro_f1"], atol=0.01)
