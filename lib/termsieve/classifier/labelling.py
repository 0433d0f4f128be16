"""Stream a file through a model, and write its rows with the answers beside them."""

import json
import warnings
from collections.abc import Iterable, Iterator

import pandas as pd
from tqdm import tqdm

from termsieve.classifier.predictor import Predictor
from termsieve.corpora.files import CorpusFile
from termsieve.selection import spreadsheet_safe

ANSWERS = ("predicted", "confidence", "because")
LABEL_SEPARATOR = "|"
CONFIDENCE_DECIMALS = 4


def labelled_rows(predictor: Predictor, source: CorpusFile) -> Iterator[pd.DataFrame]:
    """Batches of the file's rows, with the columns of `ANSWERS` added."""
    done, renamed = 0, set()
    with tqdm(desc="labelling", unit=" documents", disable=None, leave=False, delay=2) as bar:
        if predictor.counter is None:
            batches = ((predictor.vectors_of_counts(*batch), None) for batch in source.counts())
        else:
            batches = ((predictor.vectors(texts), table) for texts, table in source.rows())
        for vectors, table in batches:
            _, answers = predictor.answers(vectors)
            if table is None:  # counts are not worth repeating
                table = pd.DataFrame({"document": answers.index + done + 1})
            for name in filter(table.columns.__contains__, ANSWERS):
                table = table.rename(columns={name: (older := _free_name(name, table.columns))})
                if name not in renamed:
                    renamed.add(name)
                    warnings.warn(f"The file's own column {name} is kept as {older}.", stacklevel=2)
            yield pd.concat([table, answers.round({"confidence": CONFIDENCE_DECIMALS})], axis=1)
            done += len(table)
            bar.update(len(table))
    if not done:
        raise ValueError(f"{source.name} is empty: it holds no documents.")


def as_csv_parts(tables: Iterable[pd.DataFrame], separator: str = ",") -> Iterator[str]:
    """The text of one CSV file, in which no cell is a formula."""
    header = None
    for table in tables:
        is_first, header = header is None, table.columns if header is None else header
        if not table.columns.equals(header):
            if len(late := table.columns.difference(header)):
                raise ValueError(
                    f"The field {late[0]!r:.40} first appears after the header was written. "
                    "Write a .jsonl file, whose rows may differ."
                )
            table = table.reindex(columns=header)
        cells = spreadsheet_safe(table.assign(predicted=table["predicted"].map(_joined)))
        names = spreadsheet_safe(pd.DataFrame([header])).iloc[0].tolist()
        # With \r\n as the line end, a lone \r in a cell is quoted too.
        text = cells.to_csv(
            index=False, header=is_first and names, sep=separator, lineterminator="\r\n"
        )
        # Without a byte-order mark, Excel does not read UTF-8.
        yield "\ufeff" + text if is_first and not text.isascii() else text


def as_json_lines(tables: Iterable[pd.DataFrame]) -> Iterator[str]:
    """A line for each row, with every cell unaltered."""
    for table in tables:
        if table.columns.has_duplicates:
            raise ValueError("Two columns have the same name, which JSON cannot hold. Write CSV.")
        for row in table.astype(object).where(table.notna(), None).to_dict("records"):
            yield json.dumps(row, ensure_ascii=False, default=str) + "\n"


def _joined(predicted: object) -> object:
    return LABEL_SEPARATOR.join(map(str, predicted)) if isinstance(predicted, list) else predicted


def _free_name(name: str, taken: pd.Index) -> str:
    return _free_name(f"previous_{name}", taken) if name in taken else name
