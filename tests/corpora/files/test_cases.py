"""Small files as other programs write them, through the command."""

import io
import shlex
from pathlib import Path

import pandas as pd
import pytest

from termsieve.cli import main

PLAIN = {"spade": (6, "garden"), "whisk": (6, "kitchen")}


@pytest.fixture
def select(monkeypatch, capsys):
    monkeypatch.chdir(Path(__file__).with_name("cases"))

    def select(arguments):
        status = main(["select", *shlex.split(arguments), "--score", "chi", "-o", "-"])
        printed, said = capsys.readouterr()
        if status:
            return None, said
        table = pd.read_csv(io.StringIO(printed), dtype={"term": str, "category": str})
        return {row.term: (round(row.score, 2), row.category) for row in table.itertuples()}, said

    return select


@pytest.mark.parametrize(
    "arguments",
    [
        "plain.csv",
        "two_text_columns.csv --text title --text body",
        "one_hot.csv --label garden --label kitchen --merge max",
        "numpy_lists.csv",
        "line_break_in_header.csv",
        "orange.tab",
        "class_names.parquet --skip-unlabelled",
        "headerless.tsv --no-header --text 2 --label 1",
        "array.json",
        "sheet.xlsx",
        "one_table.csv.zip",
        "weka.arff",
        "fasttext.txt --format fasttext",
        'single_quotes.csv --quote-char "\'"',
        "markup.csv --strip-html",
    ],
)
def test_six_documents_in_any_layout(select, arguments):
    terms, said = select(f"{arguments} -k 2")
    assert terms == PLAIN
    assert said.endswith("from 6 documents in 2 categories.\n")
    assert "Warning" not in said


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("contractions.csv --stop-words contractions_stop.txt -k 1", {"handi": (6, "good")}),
        (
            "turkish.csv --stemmer turkish --stop-words none -k 2",
            {"ışık": (6, "lamba"), "tabak": (6, "mutfak")},
        ),
        (
            "german.csv --stemmer german --stop-words german -k 2",
            {"spat": (6, "garten"), "pfann": (6, "küche")},
        ),
        ("negation.csv --stop-words none -k 1", {"not": (6, "bad")}),
        (
            "no_category.svm --keep-unlabelled --merge max -k 3",
            {"1": (8, "1"), "2": (8, "2"), "3": (2.67, "1")},
        ),
        ("spaced_labels.svm --merge max -k 2", {"1": (5, "1"), "2": (5, "2")}),
    ],
)
def test_other_languages_and_counts(select, arguments, expected):
    assert select(arguments)[0] == expected


@pytest.mark.parametrize(
    ("file", "advice"),
    [
        ("headerless.tsv", "--no-header"),
        ("single_quotes.csv", "--quote-char"),
        ("no_category.svm", "--keep-unlabelled"),
        ("class_names.parquet", "--skip-unlabelled"),
        ("fasttext.txt", "--format"),
    ],
)
def test_an_ambiguous_file_is_refused_with_the_option_that_settles_it(select, file, advice):
    terms, said = select(file)
    assert terms is None
    assert advice in said
