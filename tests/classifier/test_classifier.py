import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics import f1_score
from sklearn.model_selection import cross_val_score
from sklearn.svm import LinearSVC

from termsieve import FilterSelector, TermCounter
from termsieve.classifier import TermClassifier
from termsieve.classifier.linear import NO_TERMS
from termsieve.corpora.files import read_documents


def quick(k=None, **options):
    return TermClassifier(k, **{"method": "ig", "folds": 2, "sizes": [k or 2]} | options)


def test_the_weights_are_those_of_scikit_learns_own_steps(model, one_label):
    texts, y = one_label
    counter = TermCounter()
    counts = counter.fit_transform(texts)
    columns = FilterSelector("ig", 20, "round-robin").fit(counts, y).ranking_[:20]
    assert model.terms_.tolist() == counter.get_feature_names_out()[columns].tolist()
    vectors = TfidfTransformer(sublinear_tf=True).fit_transform(counts[:, columns]).toarray()
    for category, weights in zip(model.classes_, model.predictor_.linear.coef_, strict=True):
        inside = y == category
        importance = np.where(inside, ((~inside).sum() / inside.sum()) ** 0.25, 1)
        svm = LinearSVC().fit(vectors, inside, sample_weight=importance / importance.mean())
        np.testing.assert_allclose(weights, svm.coef_[0], atol=0.02)


def test_labels_probabilities_and_explanations_agree(model, articles):
    texts = articles["text"][::-7]
    chances, answers = model.predict_proba(texts), model.explain(texts)
    np.testing.assert_allclose(chances.sum(axis=1), 1)
    np.testing.assert_array_equal(model.classes_[chances.argmax(axis=1)], model.predict(texts))
    np.testing.assert_array_equal(answers["predicted"], model.predict(texts))
    np.testing.assert_allclose(answers["confidence"], chances.max(axis=1))
    assert answers.index.equals(texts.index)


def test_the_reasons_are_the_largest_contributions(model, articles):
    texts = articles["text"][:40]
    vectors = model.predictor_.vectors(texts).toarray()
    weights = dict(zip(model.classes_, model.predictor_.linear.coef_, strict=True))
    for vector, answer in zip(vectors, model.explain(texts).itertuples(), strict=True):
        pushes = pd.Series(vector * weights[answer.predicted], model.terms_)
        if (pushes > 0).any():
            assert answer.because == ", ".join(pushes[pushes > 0].nlargest(5).index)
        else:
            assert answer.because.startswith("(no")


def test_a_text_without_the_terms_is_marked_and_no_texts_give_no_rows(model):
    assert model.explain(["", "zebra"])["because"].tolist() == [NO_TERMS] * 2
    assert model.predict_proba([]).shape == (0, 4)
    assert model.explain([]).empty


def test_it_is_a_scikit_learn_classifier(planted):
    table = planted(spade=12, whisk=12)
    y = (table["label"] == "SPADE").astype(int)
    assert cross_val_score(quick(2), table["text"], y, cv=2, scoring="roc_auc").min() == 1
    with pytest.raises(NotFittedError):
        quick(2).predict(["spade"])


def test_a_pickle_and_a_clone_predict_alike(model, one_label):
    expected = model.predict_proba(one_label[0])
    for other in (pickle.loads(pickle.dumps(model)), clone(model).fit(*one_label)):
        np.testing.assert_array_equal(other.predict_proba(one_label[0]), expected)


def test_it_takes_the_smallest_size_that_is_within_reach(one_label):
    choice = quick(within=3, sizes=[1, 4, 30, 200]).fit(*one_label).findings_.choice
    close = choice.curve["k"][choice.curve["f1"] >= choice.all_terms_f1 - 3]
    assert 1 < choice.k == close.min() < choice.candidates


def test_if_no_size_is_within_reach_the_largest_is_kept(one_label):
    choice = quick(sizes=[1, 2]).fit(*one_label).findings_.choice
    assert choice.k == 2 and "No size" in choice.in_words()
    choice = quick(sizes=[1, 10**6]).fit(*one_label).findings_.choice
    assert choice.k == len(TermCounter().fit(one_label[0]).vocabulary_)
    assert "No smaller size" in choice.in_words()


def test_the_default_search_finds_planted_terms(planted):
    model = TermClassifier(folds=2).fit(planted(spade=10, whisk=10, anvil=10))
    assert sorted(model.terms_) == ["anvil", "spade", "whisk"]


def test_the_curve_and_the_held_out_assessment_agree(model):
    curve = model.findings_.choice.curve.set_index("k")
    assert model.findings_.held_out.macro_f1 == pytest.approx(curve["f1"][20], abs=1)


def test_on_noise_it_claims_no_more_than_chance():
    counts = sparse.csr_array(np.random.default_rng(0).poisson(0.2, (200, 2000)))
    model = quick(50, folds=5).fit(counts, np.arange(200) % 2)
    assert abs(model.findings_.choice.f1 - 50) < 10
    assert model.predict_proba(counts).max(axis=1).mean() < 0.65


def test_copies_do_not_raise_the_f1(planted):
    table = planted(spade=60).assign(label=np.random.default_rng(0).integers(2, size=60))
    assert quick(31, folds=5).fit(pd.concat([table] * 4)).findings_.choice.f1 < 70


def test_a_corpus_of_nothing_but_copies_trains_with_a_warning():
    with pytest.warns(UserWarning, match="copies"):
        model = quick(2).fit(["spade"] * 5 + ["whisk"] * 5, [*"aaaaabbbbb"])
    assert model.predict(["whisk", "spade"]).tolist() == ["b", "a"]


def test_groups_stay_together_even_where_they_share_a_text(planted):
    authors = dict.fromkeys(("anna", "bert", "carl", "dora", "emil", "fred", "gert", "hugo"), 6)
    table = planted(**authors)
    groups, y = table["label"], pd.factorize(table["label"])[0] % 2
    assert quick(8, folds=4).fit(table["text"], y).findings_.choice.f1 > 90
    texts = table["text"].mask(table.index % 6 == 0, "thanks")
    with pytest.warns(UserWarning, match="copies"):
        assert quick(8, folds=4).fit(texts, y, groups).findings_.choice.f1 < 70
    with pytest.raises(ValueError, match="two groups"):
        quick(2).fit(table["text"], y, groups=y)


def test_rare_and_tiny_categories_are_learnt(planted):
    table = planted(spade=200, whisk=4, anvil=1)
    with pytest.warns(UserWarning, match=r"'ANVIL' \(1\)"):
        model = quick(3, folds=3).fit(table["text"], table["label"])
    assert model.predict(["whisk", "spade"]).tolist() == ["WHISK", "SPADE"]


def test_with_several_labels_a_document_gets_all_that_fit(planted):
    table = planted(**{"spade": 10, "whisk": 10, "spade whisk": 10, "other": 10})
    labels = [[name for name in label.split() if name != "OTHER"] for label in table["label"]]
    texts = ["whisk", "spade whisk", "nothing"]
    model = quick(2).fit(table["text"], labels)
    assert model.predict(texts).tolist() == [[0, 1], [1, 1], [0, 0]]
    assert model.explain(texts)["predicted"].tolist() == [["WHISK"], ["SPADE", "WHISK"], []]
    # Where every training document had a category, so has every new one.
    assert quick(2).fit(table["text"][:30], labels[:30]).predict(texts)[2].any()


def test_counts_are_matched_by_name_or_by_place():
    counts = pd.DataFrame(np.random.default_rng(0).poisson(1, (40, 6)), columns=[*"abcdef"])
    y = counts["c"] > 0
    model = quick(1).fit(counts, y)
    assert model.score(counts.iloc[:, ::-1], y) == 1
    with pytest.raises(ValueError, match="named columns"):
        model.predict(counts.to_numpy())
    with pytest.raises(ValueError, match="trained on counts"):
        model.predict(["c"])
    assert quick(1).fit(counts.to_numpy(), y).score(sparse.csr_array(counts.to_numpy()), y) == 1


def test_an_assessment_equals_scikit_learns_and_counts_unseen_categories(model, articles):
    test = articles[articles["categories"].isin(["acq", "earn", "ship"])]
    found, predicted = model.assess(test["text"], test["categories"]), model.predict(test["text"])
    for average in ("macro", "micro"):
        expected = 100 * f1_score(test["categories"], predicted, average=average)
        assert getattr(found, f"{average}_f1") == pytest.approx(expected)


def test_a_corpus_is_trained_and_assessed_on_its_own_split(planted):
    corpus = read_documents(planted(spade=8, whisk=8))
    corpus = replace(corpus, split=np.tile(["train", "train", "train", "test"], 4))
    with pytest.raises(ValueError, match="has test documents"):
        quick(2).fit(corpus)
    found = quick(2).fit(corpus.train).assess(corpus.test)
    assert (found.documents, found.macro_f1) == (4, 100)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": 0}, "k must"),
        ({"within": float("nan")}, "points of F1"),
        ({"folds": 1}, "folds"),
        ({"method": "best"}, "Unknown score"),
        ({"measure": "auc"}, "Unknown measure"),
        ({"sizes": []}, "sizes"),
        ({"counter": "porter"}, "TermCounter"),
    ],
)
def test_bad_settings_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        TermClassifier(**options).fit(["oil", "corn"], ["a", "b"])
