"""What takes the whole corpus to see: too few categories, slips in labels, and repeated texts."""

import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from termsieve._options import option
from termsieve.corpora.files import limits
from termsieve.corpora.files.columnless import FeatureLine
from termsieve.corpora.files.labels import NUMBER, by_position
from termsieve.corpora.files.rows import Layout, Record, Row
from termsieve.text import fold

# Most corpora have a few plain copies, which change no score by much.
HARMLESS_SHARE_OF_COPIES = 0.01

# Unlike a dot, a dash or a slash, these seldom stand inside the name of one category.
_JOINING_MARKS = set("#;,|^~")
_FLAGS_IN_A_TEXT = re.compile(r"[01]([ ,;]+[01])+")


def with_census(
    records: Iterable[Record], layout: Layout, source: str, to_score: bool = False
) -> Iterator[Record]:
    """Pass the documents on. At the end, refuse a corpus from which nothing can be learnt.

    Documents that are only there `to_score` a model may all be of one category.
    """
    sizes: Counter[str] = Counter()
    repeats = _Repeats()
    documents, labelled, blank, first_blank = 0, 0, 0, ""
    for record in records:
        for name in record.labels:
            sizes[name] += 1
        if len(sizes) > limits.CATEGORIES:
            raise ValueError(
                f"{record.row.place}: the label {record.labels[-1]!r:.40} takes the corpus past "
                f"the limit of {limits.CATEGORIES:,} categories. Are the labels really categories?"
            )
        if text := _text_of(record):
            repeats.see(text, record)
        elif text is not None:
            blank, first_blank = blank + 1, first_blank or record.row.place
        documents += 1
        labelled += bool(record.labels)
        yield record
    if not sizes:
        what = "labelled documents" if documents or layout.skip_unlabelled else "documents"
        raise empty(source, layout, what)
    if blank == documents:
        raise ValueError(f"Every text in {source} is empty. Is {option('text')} the right column?")
    if min(sizes.values()) == labelled and not to_score:
        raise _all_alike(sorted(sizes), layout, source)
    if blank:
        _warn(
            f"Documents with no text count as documents with no terms: {blank:,} here, "
            f"the first at {first_blank}."
        )
    if all(map(_FLAGS_IN_A_TEXT.fullmatch, sizes)):
        advice = by_position(layout.columns("label")[0])
        _warn(f"Labels such as {min(sizes)!r:.40} count as one category each. {advice}.")
    repeats.warn(documents)
    warn_of_slips(sizes, to_score)


def empty(source: str, layout: Layout, what: str = "documents") -> ValueError:
    """The error for a reading that gave nothing."""
    if layout.conditions:
        return ValueError(
            f"No {what} of {source} meet {option('where')}. Is each value spelt as in the file?"
        )
    return ValueError(f"{source} is empty: it holds no {what}.")


def with_repeats_joined(records: Iterable[Record], source: str) -> Iterator[Record]:
    """One document for each text, with the labels of all its rows and the group of the first."""
    documents: dict[str | int, Record] = {}
    characters = 0
    for number, record in enumerate(records):
        if (text := _text_of(record)) is None:
            raise ValueError(
                f"{source} holds counts, and no text for {option('join_repeats', True)}."
            )
        key = text or number  # empty texts are not one document
        if first := documents.get(key):
            labels = tuple(sorted({*first.labels, *record.labels}))
            types = tuple({*first.label_types, *record.label_types})
            documents[key] = first._replace(labels=labels, label_types=types)
            continue
        row = Row(record.row.place, ("text",), (record.content,))  # its other cells can go
        documents[key] = record._replace(row=row)
        characters += len(text)
        if len(documents) > limits.DOCUMENTS_IN_MEMORY or characters > limits.CHARACTERS_IN_MEMORY:
            raise ValueError(
                f"{source} is past the limit for {option('join_repeats', True)}, which holds the "
                f"texts in memory: {limits.DOCUMENTS_IN_MEMORY:,} documents or "
                f"{limits.CHARACTERS_IN_MEMORY:,} characters."
            )
    yield from documents.values()


def warn_of_slips(sizes: Counter[str], to_score: bool = False) -> None:
    """Point out labels that may be slips. Only their author can tell, so none is changed."""
    spellings = defaultdict(list)
    for name in sorted(sizes):
        spellings[_gist(name)].append(name)
    if alike := [" and ".join(map(repr, names)) for names in spellings.values() if len(names) > 1]:
        _warn(f"These labels look alike, but count as different categories: {_some(alike)}.")
    if joined := _joined_labels(sorted(sizes)):
        mark = max(joined, key=lambda mark: (len(joined[mark]), mark != " "))
        _warn(
            f"Each of these counts as one category: {_some(list(map(repr, joined[mark])))}. "
            f"If they are several, pass {option('label_separator', mark)}."
        )
    elif not to_score and (single := [repr(name) for name in sorted(sizes) if sizes[name] == 1]):
        _warn(f"These categories have one document each, too few to score well: {_some(single)}.")


class _Repeats:
    """Counts the rows that repeat one of the first texts, of which it keeps only hashes."""

    def __init__(self) -> None:
        self._labels_of: dict[int, int] = {}
        self._rows: Counter[bool] = Counter()  # by whether their labels differ from the first row's
        self._example: dict[bool, str] = {}

    def see(self, text: str, record: Record) -> None:
        if (labels := self._labels_of.get(hash(text))) is not None:
            differs = labels != hash(record.labels)
            self._rows[differs] += 1
            if differs not in self._example:
                self._example[differs] = f"{record.row.place}: {text[:40]!r}"
        elif len(self._labels_of) < limits.TEXTS_REMEMBERED:
            self._labels_of[hash(text)] = hash(record.labels)

    def warn(self, documents: int) -> None:
        join = option("join_repeats", True)
        opening = (
            f"A text occurs more than once, and each of its rows counts as a document: "
            f"{self._rows.total():,} of the {documents:,} rows repeat an earlier text"
        )
        if self._rows[True]:
            _warn(
                f"{opening}, {self._rows[True]:,} with other labels, as at {self._example[True]}. "
                f"If a text has a row for each of its labels, pass {join}. If a column says which "
                f"rows are right, pass {option('where', 'COLUMN=VALUE')}."
            )
        elif self._rows[False] > HARMLESS_SHARE_OF_COPIES * documents:
            _warn(f"{opening}, as at {self._example[False]}. To count each once, pass {join}.")


def _text_of(record: Record) -> str | None:
    """The text without the blanks around it; None for counts."""
    content = record.content
    is_text = isinstance(content, str) and not isinstance(content, FeatureLine)
    return str(content).strip() if is_text else None


def _all_alike(names: list[str], layout: Layout, source: str) -> ValueError:
    if len(names) == 1:
        return ValueError(
            f"The only label in {source} is {names[0]!r:.40}. Selecting terms takes at least two "
            "categories."
        )
    advice = ""
    if len(columns := layout.columns("label")) == 1:
        advice = f" Is a list such as [1, 0] a flag for each category? {by_position(columns[0])}."
    return ValueError(f"Every document in {source} has the same labels: {names!r:.60}.{advice}")


def _joined_labels(names: list[str]) -> dict[str, list[str]]:
    """For each mark between words, the labels that it seems to join from others."""
    runs = {run for name in names for run in re.findall(r"[\W_]+", name)}
    known, joined = set(names), {}
    for mark in sorted({run.strip() or " " for run in runs} | {" ", " and "}):
        parts = {name: {part.strip() for part in name.split(mark)} - {""} for name in names}
        uses = Counter(part for held in parts.values() for part in held)
        is_joining = set(mark) <= _JOINING_MARKS
        joined[mark] = [
            name
            for name, held in parts.items()
            if len(held) > 1
            and (held <= known or (is_joining and any(uses[part] > 1 for part in held)))
        ]
    return {mark: labels for mark, labels in joined.items() if labels}


def _gist(name: str) -> str | float:
    folded = fold(name).rstrip(".")
    return float(folded) if NUMBER.fullmatch(folded) else folded


def _some(items: list[str]) -> str:
    more = f"; and {len(items) - 5} more" if len(items) > 5 else ""
    return "; ".join(item[:90] for item in items[:5]) + more


def _warn(message: str) -> None:
    warnings.warn(message, stacklevel=4)
