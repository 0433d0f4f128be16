"""Select terms from a corpus on disk, in memory that grows with its vocabulary alone."""

from collections.abc import Iterator
from tempfile import TemporaryFile
from typing import Any

import numpy as np
from sklearn.base import clone
from tqdm import tqdm

from termsieve.corpora.files import CorpusFile, FeatureTally, Table, as_source, membership_of
from termsieve.filters import Chunk, FilterSelector
from termsieve.selection.capacity import check_pairs, check_vocabulary
from termsieve.selection.report import kept_columns, term_report
from termsieve.selection.sample import fit_on_sample
from termsieve.selection.spool import Spool
from termsieve.selection.transformer import Selection, described, require_ranking
from termsieve.text import Numbering, Tally, TermCounter, in_columns, tally_for


def select_terms(
    source: CorpusFile | Table, selector: Any, counter: TermCounter | None = None
) -> Selection:
    """Choose the terms of a corpus without holding it in memory.

    The text is read once. Its counts wait in a temporary file for the selector's passes.

    Parameters
    ----------
    source : CorpusFile, path-like or pandas.DataFrame
        The corpus. A bare path or table must have the columns `text` and `label`.
    selector : FilterSelector or GreedySelector
        It is not changed. A filter chooses as it would in memory. Any other selector chooses,
        past 50,000 documents, on a seeded sample that holds every category, and warns.
    counter : TermCounter, optional
        How texts become terms; it is not changed. Of a file of counts, only `min_df` and `max_df`
        apply.

    Returns
    -------
    Selection
        The terms, their table, and the counter's settings.

    Examples
    --------
    >>> import pandas as pd
    >>> from termsieve import FilterSelector
    >>> from termsieve.selection import select_terms
    >>> texts = ["muddy spade", "spade and rake", "steel whisk", "whisk and bowl"]
    >>> table = pd.DataFrame({"text": texts, "label": ["garden", "garden", "kitchen", "kitchen"]})
    >>> select_terms(table, FilterSelector("chi", k=2)).report[["term", "score", "category"]]
        term  score category
    0  spade    4.0   garden
    1  whisk    4.0  kitchen
    """
    require_ranking(selector)
    selector.check_settings()
    counter = TermCounter() if counter is None else clone(counter)
    with TemporaryFile() as file:
        spool = Spool(file)
        tally, labels = _read(as_source(source), tally_for(counter), spool)
        vocabulary = tally.vocabulary() if isinstance(tally, Tally) else None
        if vocabulary is None:
            terms, term_columns = tally.finish(counter.min_df, counter.max_df)
        else:
            terms = vocabulary.terms(counter.min_df, counter.max_df)
            term_columns = tally.terms.numbers(terms)
        categories, width = sorted(labels), len(tally.terms)
        del tally  # its tables of words are as large as the vocabulary

        def chunks() -> Iterator[Chunk]:
            for counts, membership in spool:
                yield (
                    in_columns(counts, term_columns, width),
                    in_columns(membership, labels.numbers(categories), len(labels)),
                )

        check_pairs(len(terms), len(categories), chunks)
        if isinstance(selector, FilterSelector):
            selector = clone(selector).fit_chunks(chunks)
        else:
            selector = fit_on_sample(clone(selector), chunks)

    kept = np.array(terms, dtype=object)[kept_columns(selector)]
    readable = kept if vocabulary is None else vocabulary.readable(kept)
    report = term_report(selector, kept, readable, categories)
    return Selection(report, None if vocabulary is None else counter, described(selector))


def _read(source: CorpusFile, tally: Any, spool: Spool) -> tuple[Any, Numbering]:
    """Fill the spool. The tally of texts gives way to one of features if the file holds counts."""
    labels = Numbering()
    # Shown only on a terminal, and only once the wait is worth a bar.
    with tqdm(desc="reading", unit=" documents", disable=None, leave=False, delay=2) as bar:
        for batch in source.batches():
            if isinstance(tally, Tally) and not isinstance(batch.documents, list):
                tally = FeatureTally(batch.terms)
            spool.append(tally.add(batch.documents), membership_of(batch.labels, labels))
            check_vocabulary(len(tally.terms))
            bar.update(len(batch.labels))
    return tally, labels
