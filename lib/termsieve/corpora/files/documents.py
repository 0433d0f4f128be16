"""A corpus read whole, in the shapes that scikit-learn takes."""

from pathlib import Path

import numpy as np

from termsieve.corpora.corpus import Corpus
from termsieve.corpora.files import limits
from termsieve.corpora.files.features import FeatureTally
from termsieve.corpora.files.labels import membership_of
from termsieve.corpora.files.source import CorpusFile, Table, as_source
from termsieve.text import Numbering, in_columns, stacked

_BYTES_OF_A_COUNT = 12


def read_documents(
    source: CorpusFile | Table, max_documents: int = limits.DOCUMENTS_IN_MEMORY
) -> Corpus:
    """Read all of a labelled corpus into memory.

    Parameters
    ----------
    source : CorpusFile, path-like or pandas.DataFrame
        The corpus. A bare path or table must have the columns `text` and `label`.
    max_documents : int, default=1_000_000
        Reading stops with an error as soon as there are more.

    Returns
    -------
    Corpus
        Its `X` is an array of texts or, from a file of counts, a sparse matrix of the `terms` that
        occur. Its `y` is a label for each document or, if any has several or none, a 0/1 matrix
        of documents × `categories`. Every document is "train".

    Examples
    --------
    >>> import pandas as pd
    >>> from termsieve.corpora.files import read_documents
    >>> table = pd.DataFrame({"text": ["oil", "corn", "corn oil"], "label": ["a", "b", "a|b"]})
    >>> read_documents(table).y.tolist()
    [[1, 0], [0, 1], [1, 1]]
    """
    source = as_source(source)
    texts: list[str] = []
    labels: list[tuple[str, ...]] = []
    groups: list[str | None] = []
    tally, parts, characters = None, [], 0
    for batch in source.batches():
        labels += batch.labels
        groups += batch.groups
        if isinstance(batch.documents, list):
            texts += batch.documents
            characters += sum(map(len, batch.documents))
        else:
            tally = tally or FeatureTally(batch.terms)
            parts.append(tally.add(batch.documents))
            characters += _BYTES_OF_A_COUNT * batch.documents.nnz
        if len(labels) > max_documents or characters > limits.CHARACTERS_IN_MEMORY:
            raise ValueError(
                f"{source.name} is past the limit for reading it whole: {max_documents:,} "
                f"documents or {limits.CHARACTERS_IN_MEMORY:,} characters. Take a sample of it, "
                "or stream it with `termsieve select`."
            )
    counts, terms = None, None
    if tally:
        terms, columns = tally.finish()
        counts = stacked([in_columns(one, columns, len(tally.terms)) for one in parts], len(terms))
    categories = np.array(sorted(set().union(*labels)), dtype=object)
    if any(len(names) != 1 for names in labels):
        y = membership_of(labels, Numbering.of(categories)).toarray()
    else:
        y = np.array([name for (name,) in labels], dtype=object)
    return Corpus(
        name=Path(source.name).name or source.name,
        counts=counts,
        labels=y,
        categories=categories,
        terms=terms,
        split=np.full(len(labels), "train"),
        source=f"Read from {source.name}.",
        texts=None if tally else np.array(texts, dtype=object),
        groups=None if source.groups is None else np.array(groups, dtype=object),
    )
