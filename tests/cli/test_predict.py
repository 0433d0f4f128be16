import csv
import json
from pathlib import Path

import pytest

from termsieve import cli
from termsieve.text import words

MODEL = str(Path(__file__).parents[1] / "released" / "formats" / "model_format_1.json")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("test.csv").write_text("body\noil\n")


def rows_of(path, **options):
    with Path(path).open(newline="", encoding="utf-8-sig") as file:
        return list(csv.reader(file, **options))


def test_rows_come_through_whole_in_every_batch_and_none_is_a_formula(monkeypatch, capsys):
    monkeypatch.setattr(words, "BATCH_DOCUMENTS", 2)
    given = [["=id", "text", "because"], ["007", "oil\né", "NA"], ["2", "=1+1", ""], ["3", "", "x"]]
    with Path("new.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(given)
    assert cli.main(["predict", MODEL, "new.csv", "-o", "out.tsv"]) == 0
    out = rows_of("out.tsv", delimiter="\t")
    assert out[0] == ["'=id", "text", "previous_because", "predicted", "confidence", "because"]
    assert [row[:3] for row in out[1:]] == [given[1], ["2", "'=1+1", ""], given[3]]
    assert out[3][-1] == "(none of the model's terms)"
    assert capsys.readouterr().err.count("previous_because") == 1


def test_json_rows_may_differ_in_their_fields(monkeypatch, capsys):
    monkeypatch.setattr(words, "BATCH_DOCUMENTS", 1)
    Path("new.jsonl").write_text('{"text": "=oil"}\n{"text": "oil", "tags": [1]}\n')
    assert cli.main(["predict", MODEL, "new.jsonl", "-o", "out.csv"]) == 2
    assert ".jsonl" in capsys.readouterr().err and not Path("out.csv").exists()
    assert cli.main(["predict", MODEL, "new.jsonl", "-o", "out.jsonl"]) == 0
    first, second = map(json.loads, Path("out.jsonl").read_text().splitlines())
    assert (first["text"], second["tags"], second["predicted"]) == ("=oil", [1], "crude")


def test_an_interrupted_run_gives_one_line_and_keeps_the_old_file(monkeypatch, capsys):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("termsieve.classifier.predictor.deciding_terms", interrupt)
    Path("out.csv").write_text("old")
    assert cli.main(["predict", MODEL, "test.csv", "--text", "body", "-o", "out.csv"]) == 130
    assert capsys.readouterr().err == "termsieve predict: interrupted.\n"
    assert Path("out.csv").read_text() == "old"
