"""The svmlight format: a line holds a document's labels, then its `feature:value` pairs."""

import io
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.datasets import load_svmlight_file

from termsieve.corpora.files.lines import Record, read_lines
from termsieve.text.tally import Numbering
from termsieve.text.vocabulary import fewest_documents


def read_svmlight(path: Path, encoding: str) -> Iterator[Record]:
    """Each line with its labels. `parse_features` reads the rest, many lines at once."""
    for number, line in enumerate(read_lines(path, encoding), start=1):
        content = line.partition("#")[0].strip()
        if not content:
            continue
        place = f"{path}, line {number}"
        first = content.split(maxsplit=1)[0]
        written = "" if ":" in first else first
        try:
            labels = [float(label) for label in written.split(",") if label]
        except ValueError as error:
            raise ValueError(
                f"{place}: {written!r:.40} is not a label. An svmlight line reads like "
                "'1 3:2 7:1', or '1,4 3:2 7:1' with several labels."
            ) from error
        yield Record(place, f"0 {content.removeprefix(written)}\n", labels)


def parse_features(lines: list[str], places: list[str]) -> sparse.csr_array:
    """The features of some lines. A column's number is the one that the file gives it."""
    try:
        values, _ = load_svmlight_file(io.BytesIO("".join(lines).encode()), zero_based=True)
        if not np.all(np.isfinite(values.data) & (values.data >= 0)):
            raise ValueError("a value is negative, infinite or NaN, but a count cannot be")
    except (ValueError, OverflowError) as error:
        if len(lines) == 1:
            raise ValueError(
                f"{places[0]}: {str(error).rstrip('.')}. Features are pairs such as '3:2 7:1', "
                "in rising order, numbered below 2**31."
            ) from error
        # The parser does not say which line it refused, so halve the batch until one is left.
        half = len(lines) // 2
        parse_features(lines[:half], places[:half])
        parse_features(lines[half:], places[half:])
        raise
    values.eliminate_zeros()
    return sparse.csr_array(values)


class FeatureTally:
    """Numbers the features that occur, as `Tally` numbers terms, so that gaps cost nothing."""

    def __init__(self) -> None:
        self.terms = Numbering()
        self._document_frequency = np.zeros(0, np.int64)
        self._n_documents = 0

    def add(self, values: sparse.csr_array) -> sparse.csr_array:
        """The batch, with a column for every feature seen so far."""
        features, positions = np.unique(values.indices, return_inverse=True)
        columns = self.terms.numbers(features.tolist())[positions]
        frequency = np.bincount(columns, minlength=len(self.terms))
        frequency[: len(self._document_frequency)] += self._document_frequency
        self._document_frequency = frequency
        self._n_documents += values.shape[0]
        parts = (values.data, columns, values.indptr.astype(np.int32))
        return sparse.csr_array(parts, shape=(values.shape[0], len(self.terms)))

    def finish(self, min_df: float) -> tuple[np.ndarray, np.ndarray]:
        """The features that reach `min_df`, in order, and the column in which `add` put each."""
        frequent = self._document_frequency >= fewest_documents(min_df, self._n_documents)
        features = np.sort(np.array(list(self.terms), np.int64)[frequent]).tolist()
        if not features:
            raise ValueError(f"No feature reaches min_df={min_df}: there is nothing to select.")
        return np.array(list(map(str, features)), dtype=object), self.terms.numbers(features)
