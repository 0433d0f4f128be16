"""What a reading of some texts learns about their terms. The readings of two parts add up."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import compress
from numbers import Integral, Real

import numpy as np

from termsieve._options import option


@dataclass(frozen=True)
class Vocabulary:
    """Every term with its document frequency, and every word with its occurrences and stem."""

    n_documents: int
    document_frequency: Counter[str]
    occurrences: Counter[str]
    stem_of: dict[str, str]

    def __add__(self, other: "Vocabulary") -> "Vocabulary":
        return Vocabulary(
            self.n_documents + other.n_documents,
            self.document_frequency + other.document_frequency,
            self.occurrences + other.occurrences,
            self.stem_of | other.stem_of,
        )

    def terms(self, min_df: float, max_df: float) -> list[str]:
        """The terms within the two bounds, sorted."""
        if not self.n_documents:
            raise ValueError("There are no documents to learn a vocabulary from.")
        if not self.document_frequency:
            raise ValueError(
                "The documents hold no terms: they are empty, too short for the n-grams, or made "
                "of stop words, digits and single letters. A pattern for "
                f"{option('token_pattern')} must match lower-case text."
            )
        frequency = np.fromiter(self.document_frequency.values(), np.int64)
        kept = frequent_enough(frequency, self.n_documents, min_df, max_df)
        if not kept.any():
            raise none_frequent_enough(self.n_documents, min_df, max_df)
        return sorted(compress(self.document_frequency, kept.tolist()))

    def readable(self, terms: Iterable[str]) -> np.ndarray:
        """Each term with every stem as its most frequent word; of equals, the first in order."""
        commonest_first = sorted(
            sorted(self.occurrences), key=self.occurrences.__getitem__, reverse=True
        )
        word_of = {self.stem_of[word]: word for word in reversed(commonest_first)}
        forms = [
            word_of.get(term) or " ".join(word_of.get(stem, stem) for stem in term.split(" "))
            for term in terms
        ]
        return np.array(forms, dtype=object)


def frequent_enough(
    document_frequency: np.ndarray, n_documents: int, min_df: float, max_df: float = 1.0
) -> np.ndarray:
    """Which terms are in at least `min_df` and at most `max_df` documents, and in one at all."""
    fewest = max(_documents("min_df", min_df, n_documents), 1)
    most = _documents("max_df", max_df, n_documents)
    return (document_frequency >= fewest) & (document_frequency <= most)


def none_frequent_enough(n_documents: int, min_df: float, max_df: float) -> ValueError:
    """The error for a vocabulary that the two bounds leave empty."""
    has_ceiling = _documents("max_df", max_df, n_documents) < n_documents
    ceiling = f" and stays within {option('max_df', max_df)}" if has_ceiling else ""
    return ValueError(
        f"No term reaches {option('min_df', min_df)}{ceiling} in these {n_documents:,} documents."
    )


def _documents(name: str, bound: float, n_documents: int) -> float:
    """A bound as a number of documents."""
    if isinstance(bound, Integral) and bound >= 0:
        return bound
    if isinstance(bound, Real) and 0 <= bound <= 1:
        return round(bound * n_documents, 9)
    raise ValueError(
        f"{option(name).rstrip('=')} must be a whole number of documents, or a share from 0 to 1, "
        f"not {bound!r}."
    )
