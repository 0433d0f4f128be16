"""Filters: score each term by itself, and keep the best."""

from termsieve.filters.category import Category, categories
from termsieve.filters.inputs import (
    as_counts,
    as_membership,
    is_weighted,
    require_contrast,
    with_values,
)
from termsieve.filters.mdl import MDLSelector
from termsieve.filters.merges import rank
from termsieve.filters.scores import SCORES, Score, exfcfs, fcfs, ngl, ocfs, separation
from termsieve.filters.scoring import merged_scores, resolve, score_terms
from termsieve.filters.selector import FilterSelector
from termsieve.filters.statistics import (
    CategoryStatistics,
    Chunk,
    Survey,
    gather,
    gather_chunks,
    survey,
)
from termsieve.filters.top_terms import TopTermsSelector

__all__ = ["Category", "FilterSelector", "score_terms"]
