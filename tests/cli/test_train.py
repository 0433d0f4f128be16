import csv
from pathlib import Path

import pandas as pd
import pytest

from termsieve import cli
from termsieve.classifier import TermClassifier

MODEL = str(Path(__file__).parents[1] / "released" / "formats" / "model_format_1.json")
QUICK = ["--score", "ig", "--folds", "2", "--sizes", "2", "--model", "model.json"]
THINGS = ["old", "new", "heavy", "clean", "lost", "cheap"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TERMSIEVE_CACHE", str(tmp_path / "cache"))
    rows = [
        (f"{thing} {tool}", room, thing)
        for tool, room in (("spade", "garden"), ("whisk", "kitchen"))
        for thing in THINGS
    ]
    table = pd.DataFrame(rows, columns=["body", "room", "shop"])
    table.to_csv("tools.csv", index=False)
    table.iloc[[0, -1], :2].to_csv("test.csv", index=False)


def rows_of(path, **options):
    with Path(path).open(newline="", encoding="utf-8-sig") as file:
        return list(csv.reader(file, **options))


def test_train_then_predict(capsys):
    columns = ["--text", "body", "--label", "room", "--groups", "shop", "--test", "test.csv"]
    assert cli.main(["train", "tools.csv", *columns, *QUICK, "--report", "report.html"]) == 0
    printed = capsys.readouterr()
    assert "is 2 terms" in printed.out and "test file's 2 documents: macro F1 100.0%" in printed.out
    assert printed.err.startswith("Warning: 2 of the 2 test documents are also training")
    assert "groups of documents" in Path("report.html").read_text()
    assert not Path("cache").exists()

    assert cli.main(["predict", "model.json", "test.csv", "--text", "body", "-o", "out.csv"]) == 0
    out = pd.read_csv("out.csv")
    assert out.columns.tolist() == ["body", "room", "predicted", "confidence", "because"]
    assert out["predicted"].tolist() == ["garden", "kitchen"]
    assert out["because"].tolist() == ["spade", "whisk"]
    chances = TermClassifier.load("model.json").predict_proba(out["body"])
    assert out["confidence"].tolist() == pytest.approx(chances.max(axis=1), abs=1e-4)


def test_a_file_of_counts_with_several_labels_or_none():
    kinds = {"1": "3:2", "2": "7:1", "1,2": "3:1 7:1", "": ""}
    lines = [f"{labels} {pairs} {10 + n}:1" for n in range(8) for labels, pairs in kinds.items()]
    Path("counts.svm").write_text("\n".join(lines))
    assert cli.main(["train", "counts.svm", "--keep-unlabelled", "-k", "2", *QUICK]) == 0
    Path("new.svm").write_text("0 7:1 99:4\n0 3:1 7:1\n0 1:1\n")
    assert cli.main(["predict", "model.json", "new.svm", "-o", "out.csv"]) == 0
    assert [row[:2] for row in rows_of("out.csv")[1:]] == [["1", "2"], ["2", "1|2"], ["3", ""]]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train tools.csv", "--model"),
        ("train tools.csv --model m.json", "--text"),
        ("train tools.csv --model tools.csv", "overwrite"),
        ("train tools.csv --test test.csv --report test.csv", "overwrite"),
        ("train tools.csv --model m.json --within -1", "--within"),
        ("train tools.csv --model m.json --merge max", "--merge"),
        ("train tools.csv --model m.json --text body --label room --groups room", "--groups"),
        ("predict tools.csv test.csv", "not a saved model"),
        ("predict missing.json test.csv", "missing.json"),
        ("predict MODEL test.csv -o test.csv", "overwrite"),
        ("predict MODEL test.csv -o out.xlsx", ".xlsx"),
    ],
)
def test_bad_input_gives_one_line(arguments, message, capsys):
    assert cli.main([MODEL if part == "MODEL" else part for part in arguments.split()]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert message in line


def test_bad_usage_gives_one_line(capsys):
    with pytest.raises(SystemExit, match="2"):
        cli.main(["train", "tools.csv", "-k", "5", "--within", "1"])
    [line] = capsys.readouterr().err.splitlines()
    assert "not allowed with" in line
