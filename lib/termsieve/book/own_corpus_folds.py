"""Folds for a corpus with one or several labels a document."""

from numbers import Integral

import numpy as np
import pandas as pd
from scipy import sparse

from termsieve.corpora.files import Documents


def without_small_categories(documents: Documents, fewest: int) -> Documents:
    """Drop the categories under `fewest` documents, and the documents left without a label."""
    large = documents.membership.sum(axis=0) >= fewest
    if large.sum() < 2:
        raise ValueError(f"Fewer than two categories have {fewest} documents or more.")
    rows = np.flatnonzero(documents.membership[:, large].any(axis=1))
    y = documents.y[rows][:, large] if documents.y.ndim == 2 else documents.y[rows]
    return documents._replace(X=documents.X[rows], y=y, categories=documents.categories[large])


def assign_folds(documents: Documents, folds: int, seed: int = 0) -> np.ndarray:
    """The fold of each document. Every category is spread over the folds.

    Copies of a document share a fold, or a classifier would be tested on what it has seen.
    """
    if not isinstance(folds, Integral) or folds < 2:
        raise ValueError(f"folds must be a whole number, at least 2, not {folds!r}.")
    original, distinct = pd.factorize(np.array(_contents(documents), dtype=object))
    members = np.zeros((len(distinct), len(documents.categories)), dtype=bool)
    rows, columns = np.nonzero(documents.membership)
    members[original[rows], columns] = True
    sizes = members.sum(axis=0)
    if (small := np.flatnonzero(sizes < folds)).size:
        listed = ", ".join(f"{documents.categories[c]!r} ({sizes[c]})" for c in small[:10])
        raise ValueError(
            f"{folds} folds need {folds} distinct documents in each category. Too small: {listed}"
            f"{', …' * (len(small) > 10)}. Lower `folds`, merge these categories, or leave them "
            "out with `min_category_size`."
        )

    # Rare categories go first, each document to the fold that has the fewest of that category.
    # The legacy generator's stream is frozen, so the folds are the same on any NumPy.
    shuffled = np.random.RandomState(seed).permutation(len(distinct))
    fold_of = np.full(len(distinct), -1)
    held, loads = np.zeros((folds, len(sizes)), int), np.zeros(folds, int)
    for category in np.argsort(sizes, stable=True):
        for document in shuffled[members[shuffled, category] & (fold_of[shuffled] < 0)]:
            fold_of[document] = fold = np.lexsort((loads, held[:, category]))[0]
            held[fold] += members[document]
            loads[fold] += 1
    return fold_of[original]


def _contents(documents: Documents) -> list[bytes]:
    if documents.features is None:
        return [" ".join(text.split()).encode(errors="replace") for text in documents.X]
    rows = sparse.lil_array(documents.X)
    return [repr(entries).encode() for entries in zip(rows.rows, rows.data, strict=True)]
