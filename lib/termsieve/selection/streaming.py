"""Select terms from a corpus on disk, in memory that grows with its vocabulary alone."""

from collections.abc import Iterator
from tempfile import TemporaryFile
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import clone
from tqdm import tqdm

from termsieve.corpora.files import CorpusFile, limits
from termsieve.corpora.files.labels import membership_of
from termsieve.corpora.files.svmlight import FeatureTally
from termsieve.filters import FilterSelector
from termsieve.filters.scoring import resolve
from termsieve.selection.report import kept_columns, term_report
from termsieve.selection.spool import Spool
from termsieve.selection.transformer import Selection, described, require_ranking
from termsieve.text.counter import TermCounter, tally_for
from termsieve.text.tally import Numbering, in_columns


def select_terms(
    source: CorpusFile, selector: Any, counter: TermCounter | None = None
) -> Selection:
    """The terms that `counter` and `selector` would choose on the whole corpus in memory.

    The text is read once. Its counts wait in a temporary file for the selector's passes.
    `selector` is a `FilterSelector` or a `GreedySelector`; neither argument is changed.
    """
    require_ranking(selector)
    check_settings(selector)
    counter = TermCounter() if counter is None else clone(counter)
    numeric = source.kind == "svmlight"
    tally: Any = FeatureTally() if numeric else tally_for(counter)
    labels = Numbering()

    with TemporaryFile() as file:
        spool = Spool(file)
        # Shown only on a terminal, and only once the wait is worth a bar.
        with tqdm(desc="reading", unit=" documents", disable=None, leave=False, delay=2) as bar:
            for batch in source.batches():
                spool.append(tally.add(batch.documents), membership_of(batch.labels, labels))
                _check_vocabulary(len(tally.terms))
                bar.update(len(batch.labels))
        if numeric:
            terms, term_columns = tally.finish(counter.min_df)
        else:
            vocabulary = tally.vocabulary()
            terms = vocabulary.terms(counter.min_df)
            term_columns = tally.terms.numbers(terms)
        categories = sorted(labels)
        _check_pairs(len(terms), len(categories))

        def chunks() -> Iterator[tuple[sparse.csr_array, sparse.csr_array]]:
            for counts, membership in spool:
                yield (
                    in_columns(counts, term_columns, len(tally.terms)),
                    in_columns(membership, labels.numbers(categories), len(labels)),
                )

        selector = clone(selector).fit_chunks(chunks)

    kept = np.array(terms, dtype=object)[kept_columns(selector)]
    readable = kept if numeric else vocabulary.readable(kept)
    report = term_report(selector, kept, readable, categories)
    return Selection(report, None if numeric else counter, described(selector))


def check_settings(selector: Any) -> None:
    """Refuse a bad k, score or merge before the corpus is read."""
    selector._check_k()
    if isinstance(selector, FilterSelector):
        resolve(selector.criterion, selector.merge)


def _check_vocabulary(n_terms: int) -> None:
    if n_terms > limits.DISTINCT_TERMS:
        raise ValueError(
            f"The corpus is past the limit of {limits.DISTINCT_TERMS:,} distinct terms, counted "
            "before the minimum frequency applies. Use shorter n-grams, or a sample."
        )


def _check_pairs(n_terms: int, n_categories: int) -> None:
    if n_terms * n_categories > limits.TERM_CATEGORY_PAIRS:
        raise ValueError(
            f"{n_terms:,} terms × {n_categories:,} categories is past the limit of "
            f"{limits.TERM_CATEGORY_PAIRS:,} pairs. Raise --min-df."
        )
