"""Select terms from a corpus on disk, in memory that grows with its vocabulary alone."""

import warnings
from collections.abc import Callable, Iterator
from tempfile import TemporaryFile
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.utils.random import sample_without_replacement
from tqdm import tqdm

from termsieve.corpora.files import CorpusFile, limits
from termsieve.corpora.files.labels import membership_of
from termsieve.corpora.files.svmlight import FeatureTally
from termsieve.filters import FilterSelector
from termsieve.filters.scoring import resolve
from termsieve.filters.statistics import Chunk, gather_chunks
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
    `selector` is a `FilterSelector` or a `GreedySelector`; neither argument is changed. Past
    50,000 documents, a `GreedySelector` chooses on a seeded sample of them, and warns.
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

        def chunks() -> Iterator[Chunk]:
            for counts, membership in spool:
                yield (
                    in_columns(counts, term_columns, len(tally.terms)),
                    in_columns(membership, labels.numbers(categories), len(labels)),
                )

        if isinstance(selector, FilterSelector):
            selector = clone(selector).fit_chunks(chunks)
        else:
            selector = _fit_on_sample(clone(selector), chunks)

    kept = np.array(terms, dtype=object)[kept_columns(selector)]
    readable = kept if numeric else vocabulary.readable(kept)
    report = term_report(selector, kept, readable, categories)
    return Selection(report, None if numeric else counter, described(selector))


def _fit_on_sample(selector: Any, chunks: Callable[[], Iterator[Chunk]]) -> Any:
    """For a selector that needs documents and not just their sums: hold as many as fit."""
    statistics = gather_chunks(chunks)
    n_documents = statistics.n_documents
    held = min(
        n_documents,
        limits.GREEDY_DOCUMENTS,
        limits.GREEDY_CELLS // len(statistics.classes),
        max(int(limits.GREEDY_CELLS * n_documents / statistics.total_presence.sum()), 2),
    )
    if held < n_documents:
        warnings.warn(
            f"The greedy selector holds its documents in memory, so it chose the terms on a random "
            f"{held:,} of the {n_documents:,}. The document counts are those of all.",
            stacklevel=3,
        )
    # The legacy generator's stream is frozen, so the sample is the same on any NumPy.
    drawn = sample_without_replacement(n_documents, held, random_state=np.random.RandomState(0))
    start, parts = 0, []
    for counts, membership in chunks():
        rows = np.sort(drawn[(drawn >= start) & (drawn < start + counts.shape[0])]) - start
        parts.append((counts[rows], membership[rows]))
        start += counts.shape[0]
    counts, membership = (sparse.vstack(side, format="csr") for side in zip(*parts, strict=True))
    parts.clear()
    selector.fit(counts, membership).statistics_ = statistics
    return selector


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
