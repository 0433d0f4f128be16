"""One experiment: select, train, score."""

from termsieve.comparison.cache import as_finished, run_cells
from termsieve.comparison.experiment import ComparisonError, checked_sizes, compare
from termsieve.comparison.folds import assign_folds, group_numbers, with_duplicates_grouped
from termsieve.comparison.given import as_corpora
from termsieve.comparison.identity import package_versions
from termsieve.comparison.intervals import Bootstrap, estimate
from termsieve.comparison.latex import flat, to_latex
from termsieve.comparison.methods import named_selector
from termsieve.comparison.protocols import Protocol
from termsieve.comparison.result import Comparison

__all__ = ["Comparison", "ComparisonError", "Protocol", "compare"]
