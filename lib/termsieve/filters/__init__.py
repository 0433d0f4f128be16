"""Filters: score each term by itself, and keep the best."""

from termsieve.filters.category import Category
from termsieve.filters.scoring import score_terms
from termsieve.filters.selector import FilterSelector

__all__ = ["Category", "FilterSelector", "score_terms"]
