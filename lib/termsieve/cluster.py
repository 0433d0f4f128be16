"""The filters' sums over a corpus that Dask holds in partitions. Needs the `dask` extra.

Partitions are added in a fixed order, so the result does not depend on the number of workers.
"""

from collections.abc import Iterable
from functools import reduce
from operator import add
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import clone

from termsieve.corpora.files.labels import membership_of
from termsieve.corpora.files.lines import Record, find_column
from termsieve.corpora.files.source import checked
from termsieve.filters import FilterSelector
from termsieve.filters.inputs import require_contrast
from termsieve.filters.statistics import CategoryStatistics, Survey, gather, survey
from termsieve.selection.report import kept_columns, term_report
from termsieve.selection.streaming import check_settings
from termsieve.selection.transformer import Selection, described
from termsieve.text.counter import TermCounter, count_terms, tally_for
from termsieve.text.tally import Numbering
from termsieve.text.vocabulary import Vocabulary
from termsieve.text.words import batches

try:
    import dask
except ImportError as error:
    raise ImportError('This needs the dask extra. In a clone: pip install ".[dask]"') from error

__all__ = ["fit_partitions", "select_partitioned"]

_PARTS_IN_ONE_SUM = 8


def fit_partitions(selector: FilterSelector, partitions: Iterable[Any]) -> FilterSelector:
    """Fit `selector` as on all the partitions stacked, and return it.

    Each partition is a pair (counts, y), delayed or a future; all have the same columns. They
    are computed twice, so persist them first if they fit in the cluster's memory.
    """
    _check(selector)
    parts = list(partitions)
    if not parts:
        raise ValueError("There are no partitions.")
    surveyed = _total([dask.delayed(_survey)(part) for part in parts])
    return _fit(selector, parts, surveyed)


def select_partitioned(
    frame: Any,
    selector: FilterSelector,
    counter: TermCounter | None = None,
    *,
    text: str = "text",
    label: str = "label",
    label_separator: str = "|",
) -> Selection:
    """`select_terms` for a Dask DataFrame of raw texts and labels, which is read twice."""
    _check(selector)
    counter = TermCounter() if counter is None else clone(counter)
    tally_for(counter)  # a bad setting is refused here, not on a worker
    names = list(map(str, frame.columns))
    wanted = [find_column(*pair, names, "The frame") for pair in (("text", text), ("label", label))]
    parts = [
        dask.delayed(_documents)(part, number, label_separator)
        for number, part in enumerate(frame[list(frame.columns[wanted])].to_delayed())
    ]
    vocabulary, labels = dask.compute(
        _summed([dask.delayed(_vocabulary)(part, counter) for part in parts]),
        dask.delayed(set().union)(*(dask.delayed(_labels)(part) for part in parts)),
    )
    terms, categories = vocabulary.terms(counter.min_df), sorted(labels)
    if len(categories) < 2:
        require_contrast(np.array([vocabulary.n_documents]), vocabulary.n_documents)
    # The first reading has already shown all that a survey of the counts would.
    frequency = np.array([vocabulary.document_frequency[term] for term in terms])
    surveyed = Survey(vocabulary.n_documents, frequency, False, np.arange(len(categories)))
    shared = dask.delayed((terms, categories), traverse=False)
    counted = [dask.delayed(_counted)(part, counter, shared) for part in parts]
    selector = _fit(clone(selector), counted, surveyed)
    kept = [terms[column] for column in kept_columns(selector)]
    report = term_report(selector, kept, vocabulary.readable(kept), categories)
    return Selection(report, counter, described(selector))


def _check(selector: FilterSelector) -> None:
    if not isinstance(selector, FilterSelector):
        raise ValueError(f"Partitions take a FilterSelector, not {selector!r:.60}.")
    check_settings(selector)


def _fit(selector: FilterSelector, parts: list[Any], surveyed: Survey) -> FilterSelector:
    shared = dask.delayed(surveyed, traverse=False)
    statistics = _total([dask.delayed(_gather)(part, shared) for part in parts])
    if not np.array_equal(statistics.total_presence, surveyed.document_frequency):
        raise ValueError("The partitions must give the same documents when computed twice.")
    require_contrast(statistics.sizes, statistics.n_documents)
    return selector.fit_statistics(statistics)


def _summed(parts: list[Any]) -> Any:
    while len(parts) > 1:
        starts = range(0, len(parts), _PARTS_IN_ONE_SUM)
        parts = [dask.delayed(reduce)(add, parts[i : i + _PARTS_IN_ONE_SUM]) for i in starts]
    return parts[0]


def _total(parts: list[Any]) -> Any:
    return _summed(parts).compute()


def _survey(part: tuple[Any, Any]) -> Survey:
    return survey(*part)


def _gather(part: tuple[Any, Any], surveyed: Survey) -> CategoryStatistics:
    return gather(*part, surveyed)


_Documents = list[tuple[str, tuple[str, ...]]]


def _documents(part: pd.DataFrame, number: int, label_separator: str) -> _Documents:
    documents = []
    values = part.astype(object).where(part.notna(), None).itertuples(index=False)
    for row, (text, label) in enumerate(values):
        place = f"Partition {number}, row {row}"
        documents.append(checked(Record(place, text, label), label_separator))
        if not documents[-1][1]:
            raise ValueError(
                f"{place} has no label. If NA or null is a label of a CSV file, read it with "
                "keep_default_na=False."
            )
    return documents


def _vocabulary(documents: _Documents, counter: TermCounter) -> Vocabulary:
    tally = tally_for(counter)
    for batch in batches(text for text, _ in documents):
        tally.add(batch)
    return tally.vocabulary()


def _labels(documents: _Documents) -> set[str]:
    return {name for _, names in documents for name in names}


def _counted(
    documents: _Documents, counter: TermCounter, names: tuple[list[str], list[str]]
) -> tuple[sparse.csr_array, sparse.csr_array]:
    terms, categories = map(Numbering.of, names)
    counts = count_terms(counter, (text for text, _ in documents), terms)
    return counts, membership_of([labels for _, labels in documents], categories)
