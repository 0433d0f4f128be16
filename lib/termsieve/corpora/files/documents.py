"""A corpus read whole, in the shapes that scikit-learn takes."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from termsieve.corpora.files import limits
from termsieve.corpora.files.labels import membership_of
from termsieve.corpora.files.source import CorpusFile
from termsieve.corpora.files.svmlight import FeatureTally
from termsieve.text.tally import Numbering, in_columns, stacked


class Documents(NamedTuple):
    """A labelled corpus in memory.

    Attributes
    ----------
    X : an array of texts; from svmlight, a sparse matrix of the features that occur.
    y : a label for each document or, if any has several, a documents × categories 0/1 matrix.
    categories : the distinct labels, sorted.
    features : from svmlight, the number that the file gives each column of `X`; otherwise None.
    """

    X: np.ndarray | sparse.csr_array
    y: np.ndarray
    categories: np.ndarray
    features: np.ndarray | None

    @property
    def membership(self) -> np.ndarray:
        """Documents × categories, True where the document is in the category."""
        return self.y.astype(bool) if self.y.ndim == 2 else self.y[:, None] == self.categories


def read_documents(
    source: CorpusFile, max_documents: int = limits.DOCUMENTS_IN_MEMORY
) -> Documents:
    """Read all of a corpus, or stop as soon as it has more than `max_documents`."""
    texts: list[str] = []
    labels: list[tuple[str, ...]] = []
    tally, parts, characters = FeatureTally(), [], 0
    for batch in source.batches():
        labels += batch.labels
        if isinstance(batch.documents, list):
            texts += batch.documents
            characters += sum(map(len, batch.documents))
        else:
            parts.append(tally.add(batch.documents))
            characters += 12 * batch.documents.nnz  # the bytes of an entry
        if len(labels) > max_documents or characters > limits.CHARACTERS_IN_MEMORY:
            raise ValueError(
                f"{source.path} is past the limit for reading it whole: {max_documents:,} "
                f"documents or {limits.CHARACTERS_IN_MEMORY:,} characters. Take a sample of it, "
                "or stream it with `termsieve select`."
            )
    categories = np.array(sorted(set().union(*labels)), dtype=object)
    if any(len(names) > 1 for names in labels):
        y = membership_of(labels, Numbering.of(categories)).toarray()
    else:
        y = np.array([name for (name,) in labels], dtype=object)
    if texts:
        return Documents(np.array(texts, dtype=object), y, categories, None)
    features, columns = tally.finish(min_df=1)
    parts = [in_columns(part, columns, len(tally.terms)) for part in parts]
    return Documents(stacked(parts, len(columns)), y, categories, features)
