"""The terms to keep for a corpus of one's own: choosing, reporting, saving and applying them."""

from termsieve.selection.model.classifier import TermClassifier
from termsieve.selection.streaming import select_terms
from termsieve.selection.transformer import Selection

__all__ = ["Selection", "TermClassifier", "select_terms"]
