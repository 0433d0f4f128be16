"""Figures and tables as the notebooks show them."""

from termsieve.book.display.style import apply_style, save_and_show, show, solution
from termsieve.book.display.tables import (
    BoldTable,
    Prose,
    markdown,
    top_terms,
    with_interval,
    with_spread,
    without_negative_zeros,
)
