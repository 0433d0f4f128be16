import pickle
import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import (
    GridSearchCV,
    KFold,
    cross_val_score,
)
from sklearn.utils.estimator_checks import parametrize_with_checks

from termsieve import TermClassifier
from termsieve.corpora.files import read_documents


# No check is exempt. The tag `poor_score` gives its own reason.
@parametrize_with_checks([TermClassifier(2, method="ig", sizes=[2], folds=2)])
@pytest.mark.filterwarnings("ignore")
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_labels_probabilities_and_explanations_agree(model, articles):
    texts = articles["text"][::-7]
    chances, answers = model.predict_proba(texts), model.explain(texts)
    np.testing.assert_allclose(chances.sum(axis=1), 1)
    np.testing.assert_array_equal(model.classes_[chances.argmax(axis=1)], model.predict(texts))
    np.testing.assert_array_equal(answers["predicted"], model.predict(texts))
    np.testing.assert_allclose(answers["confidence"], chances.max(axis=1))
    assert answers.index.equals(texts.index)


def test_it_is_a_scikit_learn_classifier(quick, planted):
    table = planted(spade=12, whisk=12)
    y = (table["label"] == "SPADE").astype(int)
    assert cross_val_score(quick(2), table["text"], y, cv=2, scoring="roc_auc").min() == 1
    with pytest.raises(NotFittedError):
        quick(2).predict(["spade"])


def test_a_pickle_and_a_clone_predict_alike(model, one_label):
    expected = model.predict_proba(one_label[0])
    for other in (pickle.loads(pickle.dumps(model)), clone(model).fit(*one_label)):
        np.testing.assert_array_equal(other.predict_proba(one_label[0]), expected)


def test_rare_and_tiny_categories_are_learnt(quick, planted):
    table = planted(spade=200, whisk=4, anvil=1)
    with pytest.warns(UserWarning, match=r"'ANVIL' \(1\)"):
        model = quick(3, folds=3).fit(table["text"], table["label"])
    assert model.predict(["whisk", "spade"]).tolist() == ["WHISK", "SPADE"]


def test_with_several_labels_a_document_gets_all_that_fit(quick, planted):
    table = planted(**{"spade": 10, "whisk": 10, "spade whisk": 10, "other": 10})
    labels = [[name for name in label.split() if name != "OTHER"] for label in table["label"]]
    texts = ["whisk", "spade whisk", "nothing"]
    model = quick(2).fit(table["text"], labels)
    assert model.predict(texts).tolist() == [[0, 1], [1, 1], [0, 0]]
    assert model.explain(texts)["predicted"].tolist() == [["WHISK"], ["SPADE", "WHISK"], []]
    # Where every training document had a category, so has every new one.
    assert quick(2).fit(table["text"][:30], labels[:30]).predict(texts)[2].any()


def test_counts_are_matched_by_name_or_by_place(quick):
    counts = pd.DataFrame(np.random.default_rng(0).poisson(1, (40, 6)), columns=[*"abcdef"])
    y = counts["c"] > 0
    model = quick(1).fit(counts, y)
    assert model.score(counts.iloc[:, ::-1], y) == 1
    with pytest.raises(ValueError, match="named columns"):
        model.predict(counts.to_numpy())
    with pytest.raises(ValueError, match="trained on counts"):
        model.predict(["c"])
    assert quick(1).fit(counts.to_numpy(), y).score(sparse.csr_array(counts.to_numpy()), y) == 1


def test_a_corpus_is_trained_and_assessed_on_its_own_split(quick, planted):
    corpus = read_documents(planted(spade=8, whisk=8))
    corpus = replace(corpus, split=np.tile(["train", "train", "train", "test"], 4))
    with pytest.raises(ValueError, match="has test documents"):
        quick(2).fit(corpus)
    found = quick(2).fit(corpus.train).assess(corpus.test)
    assert (found.documents, found.macro_f1) == (4, 100)


def test_a_model_of_a_bare_matrix_reads_a_frame_by_position(quick):
    counts = np.random.default_rng(0).poisson(1, (40, 3))
    model = quick(1).fit(counts, y := counts[:, 0] > 0)
    for names in (["x", "y", "z"], ["2", "1", "0"]):
        with pytest.warns(UserWarning, match="fitted without feature names"):
            assert model.score(frame := pd.DataFrame(counts, columns=names), y) == 1
            assert model.assess(frame, y).accuracy == 100


def test_a_frame_of_one_text_column_is_its_texts(quick, planted):
    table = planted(spade=6, whisk=6).set_axis(range(100, 112))
    for texts in (table[["text"]], table[["text"]].to_numpy()):
        assert quick(2).fit(texts, table["label"]).score(texts, table["label"]) == 1
    assert quick(2).fit(table).explain(table[["text"]])["predicted"].equals(table["label"])
    with pytest.raises(ValueError, match="'text' holds text"):
        quick(2).fit(table, table["label"])


def test_lists_of_labels_can_be_scored_and_searched_over(quick, planted):
    table = planted(**{"spade": 10, "whisk": 10, "spade whisk": 10})
    labels = table["label"].str.split().tolist()
    folds = KFold(2, shuffle=True, random_state=0)
    search = GridSearchCV(quick(1), {"k": [1, 2]}, cv=folds, error_score="raise")
    with warnings.catch_warnings(action="ignore"):  # one term is near chance
        search.fit(table["text"], labels)
    assert (search.best_params_, search.best_score_) == ({"k": 2}, 1)
    texts = ["spade", "spade whisk", "whisk", "spade"]
    assert search.score(texts, [["SPADE"], ("WHISK", "SPADE"), ["WHISK", "NEW"], []]) == 0.5
    assert search.score(texts, [[1, 0], [1, 1], [0, 1], [0, 1]]) == 0.75


@pytest.mark.parametrize("labels", [[7, -1], [True, False], ["07", "7"], [2**62 + 1, 0]])
def test_labels_keep_their_type(quick, planted, labels, tmp_path):
    table = planted(spade=6, whisk=6).assign(label=np.repeat(labels, 6))
    for model in (quick(2).fit(table["text"], table["label"].tolist()), quick(2).fit(table)):
        model.save(tmp_path / "model.json")
        for each in (model, TermClassifier.load(tmp_path / "model.json")):
            for answers in (
                each.predict(["spade", "whisk"]),
                each.explain(["spade", "whisk"])["predicted"],
            ):
                assert repr(answers.tolist()) == repr(labels)
