"""Which format a path holds, and its reader."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path, PurePath
from typing import NamedTuple

from termsieve._options import option
from termsieve.corpora.files import parquet
from termsieve.corpora.files.arff_files import read_arff
from termsieve.corpora.files.delimited import read_delimited
from termsieve.corpora.files.fasttext import read_fasttext
from termsieve.corpora.files.folders import read_folders
from termsieve.corpora.files.json_rows import read_json
from termsieve.corpora.files.layout import Layout, Row
from termsieve.corpora.files.lines import COMPRESSIONS, inner_name
from termsieve.corpora.files.svmlight import read_svmlight
from termsieve.corpora.files.workbooks import read_workbook


class Format(NamedTuple):
    """A reader, the endings of its files, and the options that only some formats have."""

    read: Callable[[Path, Layout], Iterator[Row]]
    suffixes: tuple[str, ...]
    options: tuple[str, ...] = ()


_DELIMITED = ("header", "separator", "quote_char")
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
FORMATS = {
    "csv": Format(partial(read_delimited, usual_separator=","), (".csv",), _DELIMITED),
    "tsv": Format(partial(read_delimited, usual_separator="\t"), (".tsv", ".tab"), _DELIMITED),
    "excel": Format(read_workbook, _WORKBOOKS, ("header", "sheet")),
    "jsonl": Format(read_json, (".jsonl", ".ndjson")),
    "json": Format(read_json, (".json",)),
    "parquet": Format(parquet.read_parquet, parquet.SUFFIXES),
    "arff": Format(read_arff, (".arff",)),
    "fasttext": Format(read_fasttext, (".ft", ".fasttext")),
    "svmlight": Format(read_svmlight, (".svm", ".svmlight", ".libsvm", ".binary")),
    "folders": Format(read_folders, ()),
}
FRAME = "DataFrame"
_WITHOUT_COLUMNS = ("fasttext", "svmlight", "folders")


def format_of(path: Path, named: str | None) -> str:
    """The format, as named or as the path implies."""
    if not path.exists():
        raise FileNotFoundError(f"There is no file or folder {path}.")
    if named is not None:
        if named not in FORMATS:
            raise ValueError(f"Unknown format {named!r}. Choose: {', '.join(FORMATS)}.")
        if named != "parquet" and path.is_dir() != (named == "folders"):
            what = "a folder" if path.is_dir() else "a file"
            raise ValueError(f"{path} is {what}, so its format cannot be {named}.")
        return named
    if path.is_dir():
        return "parquet" if parquet.is_table_folder(path) else "folders"
    name = PurePath(inner_name(path))
    plain = name.with_suffix("") if name.suffix.lower() in COMPRESSIONS else name
    for kind, format in FORMATS.items():
        if plain.suffix.lower() in format.suffixes:
            return kind
    raise ValueError(
        f"The name {name.name!r} does not tell its format. Pass {option('format')} with one of: "
        f"{', '.join(FORMATS)}. Unpack a tar archive first."
    )


def refuse_idle_options(layout: Layout, kind: str) -> None:
    """An option that the format has no use for shows a misunderstanding, so it is not dropped."""
    usable = FORMATS[kind].options if kind in FORMATS else ()
    idle = [name for name in (*_DELIMITED, "sheet") if name not in usable]
    if kind in _WITHOUT_COLUMNS:
        idle += ["groups", *(role for role in ("text", "label") if len(layout.columns(role)) > 1)]
    if kind == FRAME:
        idle.append("format")
    for name in idle:
        if layout.columns(name) != Layout().columns(name):
            spelt = option(name, False if name == "header" else None)
            raise ValueError(f"The format {kind} has no use for {spelt} as it is given here.")
