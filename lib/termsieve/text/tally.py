"""Count terms batch by batch, and keep nothing but the vocabulary in between."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from numbers import Integral
from typing import Any, Self

import numpy as np
from scipy import sparse

from termsieve.text.stems import Analyser
from termsieve.text.vocabulary import Vocabulary

LONGEST_NGRAM = 10


class Numbering(dict[Any, int]):
    """Gives each new key the next number."""

    @classmethod
    def of(cls, keys: Iterable[Any]) -> Self:
        return cls((key, number) for number, key in enumerate(keys))

    def __missing__(self, key: object) -> int:
        self[key] = number = len(self)
        return number

    def numbers(self, keys: list[Any]) -> np.ndarray:
        return np.fromiter(map(self.__getitem__, keys), np.int32, len(keys))


class Tally:
    """Counts terms, in columns numbered by first appearance.

    Given `columns`, it counts those terms alone, each in the column named there.
    """

    def __init__(
        self,
        analyser: Analyser,
        ngram_range: Sequence[int],
        columns: dict[str, int] | None = None,
    ) -> None:
        _check_ngram_range(ngram_range)
        self._find_words, self._term_of = analyser.find_words, analyser.term_of
        self._shortest, self._longest = ngram_range
        self._fixed = columns
        self._words, self._stems, self.terms = Numbering(), Numbering({"": 0}), Numbering()
        self._stem_names = np.array([""], dtype=object)
        self._stem_of_word = np.zeros(0, np.int32)
        self._word_totals = np.zeros(0, np.int64)
        self._document_frequency = np.zeros(0, np.int64)
        self._n_documents = 0

    def add(self, texts: list[str]) -> sparse.csr_array:
        """The counts of a batch, with a column for every term seen so far."""
        stems, documents = self._stem_sequence(texts)
        rows, columns = [], []
        for terms, positions, holders in self._ngrams(stems, documents):
            if self._fixed is None:
                found = self.terms.numbers(terms)[positions]
            else:
                found = np.array([self._fixed.get(term, -1) for term in terms], np.int32)[positions]
                holders, found = holders[found >= 0], found[found >= 0]
            rows.append(holders)
            columns.append(found)
        width = len(self.terms if self._fixed is None else self._fixed)
        row, column = np.concatenate(rows), np.concatenate(columns)
        # By way of columns, the entries come out in order, so that nothing has to be sorted.
        counts = sparse.csc_array(
            (np.ones(len(row), np.int64), (row, column)), shape=(len(texts), width)
        )
        self._document_frequency = _grown(self._document_frequency, width) + np.diff(counts.indptr)
        self._n_documents += len(texts)
        return counts.tocsr()

    def vocabulary(self) -> Vocabulary:
        """What the batches so far have shown. `terms.numbers` finds a term's column in them."""
        return Vocabulary(
            self._n_documents,
            Counter(dict(zip(self.terms, self._document_frequency.tolist(), strict=True))),
            Counter(dict(zip(self._words, self._word_totals.tolist(), strict=True))),
            dict(zip(self._words, self._stem_names[self._stem_of_word], strict=True)),
        )

    def _stem_sequence(self, texts: list[str]) -> tuple[np.ndarray, np.ndarray]:
        words, positions, documents = self._find_words(texts)
        known = len(self._words)
        numbers = self._words.numbers(words)
        new_stems = [self._term_of(words[place]) for place in np.flatnonzero(numbers >= known)]
        new_numbers = self._stems.numbers(new_stems)
        self._stem_of_word = np.concatenate([self._stem_of_word, new_numbers])
        self._stem_names = _grown(self._stem_names, len(self._stems))
        self._stem_names[new_numbers] = np.array(new_stems, dtype=object)
        self._word_totals = _grown(self._word_totals, len(self._words))
        self._word_totals[numbers] += np.bincount(positions, minlength=len(words))
        stems = self._stem_of_word[numbers][positions]
        kept = np.flatnonzero(stems)  # stem 0 stands for every stop word
        return stems[kept], documents[kept]

    def _ngrams(
        self, stems: np.ndarray, documents: np.ndarray
    ) -> Iterator[tuple[list[str], np.ndarray, np.ndarray]]:
        """For each length: the distinct n-grams, and which one and whose each occurrence is."""
        used = np.bincount(stems, minlength=len(self._stems)) > 0
        names, positions = self._stem_names[used], (np.cumsum(used) - 1)[stems]
        if self._shortest == 1:
            yield names.tolist(), positions, documents
        starts = np.arange(len(stems))
        for extra in range(1, self._longest):
            fits = starts + extra < len(stems)
            fits[fits] = documents[starts[fits] + extra] == documents[starts[fits]]
            starts = starts[fits]
            pairs = positions[fits] * len(self._stems) + stems[starts + extra]
            distinct, positions = np.unique(pairs, return_inverse=True)
            heads, tails = np.divmod(distinct, len(self._stems))
            names = names[heads] + " " + self._stem_names[tails]
            if extra + 1 >= self._shortest:
                yield names.tolist(), positions, documents[starts]


def in_columns(counts: sparse.csr_array, columns: np.ndarray, width: int) -> sparse.csr_array:
    """A batch from `Tally.add` in its final columns, once the tally has seen `width` terms."""
    parts = (counts.data, counts.indices, counts.indptr)
    return sparse.csr_array(parts, shape=(counts.shape[0], width)).tocsc()[:, columns].tocsr()


def stacked(parts: list[sparse.csr_array], width: int) -> sparse.csr_array:
    """Batches one below the other; no batches give no rows."""
    return sparse.vstack(parts or [sparse.csr_array((0, width), dtype=np.int64)], format="csr")


def _grown(values: np.ndarray, length: int) -> np.ndarray:
    return np.concatenate([values, np.zeros(length - len(values), values.dtype)])


def _check_ngram_range(ngram_range: Sequence[int]) -> None:
    match ngram_range:
        case [Integral(), Integral()] if 1 <= ngram_range[0] <= ngram_range[1] <= LONGEST_NGRAM:
            pass
        case _:
            raise ValueError(
                f"ngram_range must be (shortest, longest), from 1 to {LONGEST_NGRAM} words, "
                f"not {ngram_range!r}."
            )
