import csv
import json
import re
import shutil
import sqlite3
import subprocess
from pathlib import Path

import numpy as np
import pytest
from sklearn.exceptions import NotFittedError

from termsieve import TermClassifier, TermCounter

MANUAL = (Path(__file__).parents[2] / "docs" / "models.md").read_text(encoding="utf-8")
ODD = ["", "zebra", "OIL=oil @ 87121 1987 £ isn't", "Café\tprices\n-3.5%"]


def code_in(language):
    [code] = re.findall(rf"```{language}\n(.*?)```", MANUAL, re.DOTALL)
    return code


def exported(model, folder):
    model.export(folder / "terms.csv")
    with (folder / "terms.csv").open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def by_sql(rows, texts):
    database = sqlite3.connect(":memory:")
    if ("ENABLE_MATH_FUNCTIONS",) not in database.execute("PRAGMA compile_options"):
        pytest.skip("this SQLite has no ln")
    # All as text, as the command .import leaves it.
    database.execute(
        "CREATE TABLE model(word TEXT, term TEXT, idf TEXT, category TEXT, weight TEXT)"
    )
    database.executemany("INSERT INTO model VALUES (:word, :term, :idf, :category, :weight)", rows)
    database.execute("CREATE TABLE documents(id, text)")
    database.executemany("INSERT INTO documents VALUES (?, ?)", enumerate(texts))
    return sorted(database.execute(code_in("sql")))


def by_javascript(rows, texts):
    if not shutil.which("node"):
        pytest.skip("needs Node")
    driver = """const [rows, texts] = JSON.parse(require("fs").readFileSync(0));
    console.log(JSON.stringify(texts.map((text) => predict(rows, text))));"""
    done = subprocess.run(
        ["node", "-e", code_in("js") + driver],
        input=json.dumps([rows, texts]),
        capture_output=True,
        text=True,
        check=True,
    )
    return json.loads(done.stdout)


@pytest.fixture(scope="module", params=[2, 4])
def trained(request, one_label):
    texts = [text[:300] for text in one_label[0]]
    texts[:3] = [
        f"{text} {odd}" for text, odd in zip(texts, ["= @ '", "87121 £", "café"], strict=False)
    ]
    y = one_label[1] if request.param == 4 else np.where(one_label[1] == "earn", "earn", "other")
    required = ["=", "@", "'", "-", "87121", "8", "1", "£"]
    model = TermClassifier(60, method="ig", sizes=[60], folds=2, require=required).fit(texts, y)
    # New texts, of word forms that training saw.
    words = " ".join(texts).split()
    random = np.random.default_rng(0)
    return model, [*(" ".join(random.choice(words, 12)) for _ in range(150)), *texts[::8], *ODD[:3]]


def test_the_manuals_query_gives_the_answers_and_the_margins_of_predict(trained, tmp_path):
    model, texts = trained
    texts = [text for text in texts if "é" not in text]
    _, predicted, margins = zip(*by_sql(exported(model, tmp_path), texts), strict=True)
    assert list(predicted) == model.predict(texts).tolist()
    expected = model.predictor_.linear.margins(model.predictor_.vectors(texts)).max(axis=1)
    np.testing.assert_allclose(margins, expected, atol=1e-9)


def test_the_manuals_function_gives_the_answers_of_predict(trained, tmp_path):
    model, texts = trained
    texts = [*texts, ODD[3]]
    assert by_javascript(exported(model, tmp_path), texts) == model.predict(texts).tolist()


def test_they_differ_on_a_word_form_that_training_never_saw(quick, planted, tmp_path):
    model = quick(1).fit(planted(refunds=6, whisk=6))
    assert model.predict(["refunding"]).tolist() == ["REFUNDS"]
    answers = by_sql(exported(model, tmp_path), ["refunding", "Refunds"])
    assert [row[1] for row in answers] == ["WHISK", "REFUNDS"]


def test_a_phrase_has_its_forms_and_no_cell_is_a_formula(quick, planted, tmp_path):
    table = planted(**{"credit cards": 4, "credit card": 3, "whisk": 7})
    labels = ["=1+1"] * 7 + ["other"] * 7
    model = quick(1, counter=TermCounter(ngram_range=(2, 2))).fit(table["text"], labels)
    rows = exported(model, tmp_path)
    assert [row["word"] for row in rows[::2]] == ["", "credit cards", "credit card"]
    assert {row["category"] for row in rows} == {"'=1+1", "other"}
    model.save(tmp_path / "model.json")
    with pytest.raises(NotFittedError, match="loaded model"):
        TermClassifier.load(tmp_path / "model.json").export(tmp_path / "terms.csv")
