"""One experiment: select, train, score."""

from termsieve.comparison.experiment import ComparisonError, compare
from termsieve.comparison.protocols import Protocol
from termsieve.comparison.result import Comparison

__all__ = ["Comparison", "ComparisonError", "Protocol", "compare"]
