"""The checks that need the whole corpus, made as its documents go by."""

import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from termsieve._options import option
from termsieve.corpora.files import limits
from termsieve.corpora.files.rows import Layout, Record
from termsieve.text import fold


def with_census(records: Iterable[Record], layout: Layout, where: str) -> Iterator[Record]:
    """Pass the documents on; at the end, refuse a corpus that cannot be scored."""
    sizes: Counter[str] = Counter()
    documents, blank, first_blank = 0, 0, ""
    for record in records:
        for name in record.labels:
            sizes[name] += 1
        if len(sizes) > limits.CATEGORIES:
            raise ValueError(
                f"{record.row.place}: the label {record.labels[-1]!r:.40} takes the corpus past "
                f"the limit of {limits.CATEGORIES:,} categories. Are the labels really categories?"
            )
        if isinstance(record.content, str) and (not record.content or record.content.isspace()):
            blank, first_blank = blank + 1, first_blank or record.row.place
        documents += 1
        yield record
    if not sizes:
        what = "labelled documents" if documents or layout.skip_unlabelled else "documents"
        raise ValueError(f"{where} is empty: it holds no {what}.")
    if blank == documents:
        raise ValueError(f"Every text in {where} is empty. Is {option('text')} the right column?")
    if len(sizes) == 1:
        raise ValueError(
            f"The only label in {where} is {next(iter(sizes))!r:.40}. Selecting terms takes at "
            "least two categories."
        )
    if blank:
        _warn(
            f"Documents with no text count as documents with no terms: {blank:,} here, "
            f"the first at {first_blank}."
        )
    warn_of_slips(sizes)


def warn_of_slips(sizes: Counter[str]) -> None:
    """Point out labels that may be slips. Only their author can tell, so none is changed."""
    spellings = defaultdict(list)
    for name in sorted(sizes):
        spellings[_gist(name)].append(name)
    if alike := [" and ".join(map(repr, names)) for names in spellings.values() if len(names) > 1]:
        _warn(f"These labels look alike, but count as different categories: {_some(alike)}.")
    for mark in ",; ":
        parts = {name: [part.strip() for part in name.split(mark)] for name in sorted(sizes)}
        joined = [
            repr(name) for name in parts if mark in name and all(p in sizes for p in parts[name])
        ]
        if joined:
            _warn(
                f"Each of these counts as one category: {_some(joined)}. If they are several, "
                f"pass {option('label_separator', mark)}."
            )
            return
    if single := [repr(name) for name in sorted(sizes) if sizes[name] == 1]:
        _warn(f"These categories have one document each, too few to score well: {_some(single)}.")


def _gist(name: str) -> str | float:
    folded = fold(name).rstrip(".")
    return float(folded) if re.fullmatch(r"[-+]?\d+(\.\d*)?(e[-+]?\d+)?", folded) else folded


def _some(items: list[str]) -> str:
    more = f"; and {len(items) - 5} more" if len(items) > 5 else ""
    return "; ".join(item[:90] for item in items[:5]) + more


def _warn(message: str) -> None:
    warnings.warn(message, stacklevel=4)
