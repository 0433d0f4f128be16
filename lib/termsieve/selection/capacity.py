"""Refuse a corpus whose vocabulary or sums would not fit in memory, before they are built."""

from collections.abc import Callable, Iterator

from scipy import sparse

from termsieve._options import option
from termsieve.corpora.files import limits
from termsieve.filters import Chunk

_CATEGORIES_AT_A_TIME = 50


def check_vocabulary(n_terms: int) -> None:
    """Called after each batch."""
    if n_terms > limits.DISTINCT_TERMS:
        raise ValueError(
            f"The corpus is past the limit of {limits.DISTINCT_TERMS:,} distinct terms, counted "
            "before the minimum frequency applies. Use shorter n-grams, or a sample."
        )


def check_pairs(n_terms: int, n_categories: int, chunks: Callable[[], Iterator[Chunk]]) -> None:
    """Time grows with all pairs of a term and a category, and memory with those that occur."""
    if n_terms * n_categories > limits.TERM_CATEGORY_PAIRS:
        raise ValueError(
            f"{n_terms:,} terms × {n_categories:,} categories is past the limit of "
            f"{limits.TERM_CATEGORY_PAIRS:,} pairs. Raise {option('min_df')}."
        )
    if n_terms * n_categories <= limits.OCCURRING_PAIRS:
        return
    starts = range(0, n_categories, _CATEGORIES_AT_A_TIME)
    occurring: dict[int, sparse.csr_array] = {}
    for counts, membership in chunks():
        present, members = counts.astype(bool), membership.T.tocsr().astype(bool)
        for start in starts:
            block = members[start : start + _CATEGORIES_AT_A_TIME] @ present
            block.sort_indices()  # sorted rows add in one sweep
            occurring[start] = occurring[start] + block if start in occurring else block
            if sum(pairs.nnz for pairs in occurring.values()) > limits.OCCURRING_PAIRS:
                raise ValueError(
                    f"The corpus is past the limit of {limits.OCCURRING_PAIRS:,} pairs of a term "
                    f"and a category in which it occurs. Raise {option('min_df')}, or take fewer "
                    "categories."
                )
