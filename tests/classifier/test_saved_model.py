import json
import re
from pathlib import Path

import numpy as np
import pytest

from termsieve import TermCounter
from termsieve.classifier import TermClassifier

FORMAT_1 = Path(__file__).parents[1] / "released" / "formats" / "model_format_1.json"


def test_a_loaded_model_predicts_exactly_as_it_did(model, articles, tmp_path):
    model.save(tmp_path / "model.json")
    loaded, texts = TermClassifier.load(tmp_path / "model.json"), articles["text"]
    np.testing.assert_array_equal(loaded.predict_proba(texts), model.predict_proba(texts))
    assert loaded.explain(texts).equals(model.explain(texts))
    loaded.save(tmp_path / "again.json")
    assert (tmp_path / "again.json").read_bytes() == (tmp_path / "model.json").read_bytes()


def test_it_keeps_the_counters_settings_and_the_type_of_the_labels(planted, tmp_path):
    table = planted(spades=6, whisks=6)
    counter = TermCounter(stemmer=None, strip_html=True, extra_stop_words=["babx"])
    model = TermClassifier(2, method="ig", counter=counter, sizes=[2], folds=2)
    model.fit(table["text"], [7] * 6 + [-1] * 6).save(tmp_path / "model.json")
    predicted = TermClassifier.load(tmp_path / "model.json").predict(["<spades>whisks", "spades"])
    assert predicted.tolist() == [-1, 7] and predicted.dtype.kind == "i"


def test_it_holds_no_word_of_the_corpus_beyond_its_terms(model, tmp_path):
    model.save(tmp_path / "model.json")
    content = json.loads((tmp_path / "model.json").read_text())
    assert [row.pop("term") for row in content["terms"]] == model.terms_.tolist()
    del content["preprocessing"]["stop_words"], content["categories"], content["written_by"]
    texts = set(re.findall(r'[:\[,] ?"([^"]*)"(?!:)', json.dumps(content)))
    assert texts == {"termsieve-model", "FilterSelector", "macro_f1", "porter", "one"}


def test_format_1_opens_and_means_what_the_manual_says():
    content = json.loads(FORMAT_1.read_text())
    counts = [{"oil": 2, "trade": 1}.get(row["term"], 0) for row in content["terms"]]
    vector = np.array([1 + np.log(n) if n else 0 for n in counts])
    vector *= [row["idf"] for row in content["terms"]]
    margins = vector / np.linalg.norm(vector) @ [row["weights"] for row in content["terms"]]
    odds = np.exp(content["sharpness"] * (margins + content["intercepts"]))
    model, text = TermClassifier.load(FORMAT_1), ["Oil, and the trade in oils"]
    np.testing.assert_allclose(model.predict_proba(text), [odds / odds.sum()])
    assert model.explain(text)[["predicted", "because"]].to_numpy().tolist() == [["crude", "oil"]]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "Upgrade"),
        ({"format": "termsieve-selection"}, "not a saved model"),
        ({"terms": []}, "damaged: its terms"),
        ({"terms": [{"term": "oil", "idf": 1, "weights": [1]}]}, "damaged.*weights"),
        ({"intercepts": [0, 0, 0, float("nan")]}, "damaged.*intercepts"),
        ({"categories": ["a", "a", "b", "c"]}, "damaged: its categories"),
        ({"sharpness": -1}, "damaged"),
        ({"labels_a_document": "two"}, "damaged"),
        ({"preprocessing": []}, "damaged"),
    ],
)
def test_a_damaged_file_is_refused(change, message, tmp_path):
    (tmp_path / "model.json").write_text(json.dumps(json.loads(FORMAT_1.read_text()) | change))
    with pytest.raises(ValueError, match=message):
        TermClassifier.load(tmp_path / "model.json")
