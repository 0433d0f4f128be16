"""The terms that decided each label."""

from itertools import pairwise

import numpy as np
from scipy import sparse

from termsieve.classifier.linear import LinearModel

MOST_REASONS = 5
NO_TERMS = "(none of the model's terms)"
NO_SUPPORT = "(no term speaks for it)"


def deciding_terms(
    model: LinearModel, vectors: sparse.csr_array, chosen: np.ndarray, terms: np.ndarray
) -> list[str]:
    """For each document, the terms that add most to the margins of its labels, strongest first."""
    documents, categories = np.nonzero(chosen)
    pairs = vectors[documents].tocoo()
    pushes = pairs.data * model.coef_[categories[pairs.row], pairs.col]
    # With several labels, a term's pushes towards each of them add up.
    support = sparse.csr_array(
        (np.maximum(pushes, 0), (documents[pairs.row], pairs.col)), shape=vectors.shape
    )
    support.eliminate_zeros()
    rows = np.repeat(np.arange(len(chosen)), np.diff(support.indptr))
    strongest_first = terms[support.indices[np.lexsort((-support.data, rows))]].tolist()
    otherwise = np.where(np.diff(vectors.indptr), NO_SUPPORT, NO_TERMS).tolist()
    return [
        ", ".join(strongest_first[start : min(end, start + MOST_REASONS)]) or note
        for (start, end), note in zip(pairwise(support.indptr.tolist()), otherwise, strict=True)
    ]
