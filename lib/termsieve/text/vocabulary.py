"""What a reading of some texts learns about their terms. The readings of two parts add up."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Integral, Real

import numpy as np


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

    def terms(self, min_df: float) -> list[str]:
        """The terms that reach `min_df`, sorted."""
        if not self.n_documents:
            raise ValueError("There are no documents to learn a vocabulary from.")
        if not self.document_frequency:
            raise ValueError(
                "The documents hold no terms: they are empty, too short for the n-grams, or made "
                "of stop words, digits and single letters. A token_pattern of your own must match "
                "lower-case text."
            )
        fewest = fewest_documents(min_df, self.n_documents)
        terms = sorted(term for term, held in self.document_frequency.items() if held >= fewest)
        if not terms:
            raise ValueError(
                f"No term reaches min_df={min_df} in these {self.n_documents:,} documents."
            )
        return terms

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


def fewest_documents(min_df: float, n_documents: int) -> float:
    """How many of `n_documents` must hold a term."""
    if isinstance(min_df, Integral) and min_df >= 0:
        return min_df
    if isinstance(min_df, Real) and 0 <= min_df <= 1:
        return round(min_df * n_documents, 9)
    raise ValueError(
        f"min_df must be a whole number of documents, or a share from 0 to 1, not {min_df!r}."
    )
