"""For a selector that needs documents, and not just their sums: hold as many as fit."""

import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.random import sample_without_replacement

from termsieve.corpora.files import limits
from termsieve.filters import Chunk, gather_chunks

# What a rare category keeps at the least, if it has that many and there is room.
DOCUMENTS_OF_A_RARE_CATEGORY = 100


def fit_on_sample(selector: Any, chunks: Callable[[], Iterator[Chunk]]) -> Any:
    """Fit on all documents or, past the limits, on a sample that holds every category."""
    statistics = gather_chunks(chunks)
    n_documents = statistics.n_documents
    room = min(
        n_documents,
        limits.GREEDY_DOCUMENTS,
        limits.GREEDY_CELLS // len(statistics.classes),
        max(int(limits.GREEDY_CELLS * n_documents / statistics.total_presence.sum()), 2),
    )
    parts = list(chunks() if room == n_documents else _drawn(chunks(), statistics, room))
    counts, membership = (sparse.vstack(side, format="csr") for side in zip(*parts, strict=True))
    parts.clear()
    if room < n_documents:
        warnings.warn(
            f"This selector holds its documents in memory, so it chose the terms on a random "
            f"{counts.shape[0]:,} of the {n_documents:,}, with every category among them. The "
            "document counts are those of all.",
            stacklevel=3,
        )
    selector.fit(counts, membership).statistics_ = statistics
    return selector


def _drawn(chunks: Iterator[Chunk], statistics: Any, room: int) -> Iterator[Chunk]:
    """An even sample of all documents, and one more of each category that it would slight."""
    n_documents, sizes = statistics.n_documents, statistics.sizes.astype(int)
    # The rare categories take half of the room at most.
    quota = int(np.clip(room // (2 * len(sizes)), 1, DOCUMENTS_OF_A_RARE_CATEGORY))
    rare = np.flatnonzero(sizes * room / n_documents < quota)
    # The legacy generator's stream is frozen, so the sample is the same on any NumPy.
    generator = np.random.RandomState(0)
    of_category = {column: generator.permutation(sizes[column])[:quota] for column in rare.tolist()}
    spare = max(room - sum(map(len, of_category.values())), 0)
    of_all = sample_without_replacement(n_documents, spare, random_state=generator)
    start, passed = 0, np.zeros(len(sizes), int)
    for counts, membership in chunks:
        members = membership.tocsc()
        rows = [_among(np.arange(counts.shape[0]), of_all - start)]
        for column, drawn in of_category.items():
            inside = members.indices[members.indptr[column] : members.indptr[column + 1]]
            rows.append(_among(inside, drawn - passed[column]))
        start, passed = start + counts.shape[0], passed + np.diff(members.indptr)
        kept = np.unique(np.concatenate(rows))
        yield counts[kept], membership[kept]


def _among(rows: np.ndarray, places: np.ndarray) -> np.ndarray:
    """The rows at those of the places that lie in this chunk."""
    return rows[places[(places >= 0) & (places < len(rows))]]
