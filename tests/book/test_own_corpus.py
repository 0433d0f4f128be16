import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics import f1_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from termsieve import FilterSelector, TermCounter
from termsieve.book.own_corpus import ALL_TERMS, cross_validate, recommend, summarise
from termsieve.book.own_corpus_folds import assign_folds, without_small_categories
from termsieve.book.own_corpus_model import LabelClassifier, fit_final
from termsieve.corpora.files import Documents
from termsieve.corpora.reuters import read_sample

ARTICLES = read_sample()
TEXTS = ARTICLES["text"].to_numpy(dtype=object)
DUMMIES = ARTICLES["categories"].str.get_dummies("|")
SEVERAL = Documents(TEXTS, DUMMIES.to_numpy(), DUMMIES.columns.to_numpy(), None)


@pytest.fixture(autouse=True)
def cold_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("TERMSIEVE_CACHE", str(tmp_path))


def labelled(X, labels):
    y = np.array(list(labels), dtype=object)
    if sparse.issparse(X):
        return Documents(X, y, np.unique(y), np.arange(X.shape[1]).astype(str))
    return Documents(np.array(X, dtype=object), y, np.unique(y), None)


def test_a_fold_equals_a_plain_pipeline():
    documents = labelled(TEXTS, DUMMIES[["crude", "earn", "grain"]].idxmax(axis=1))
    scores = cross_validate(documents, TermCounter(), ["chi"], [5, 20], folds=2, n_jobs=1)
    test = assign_folds(documents, 2) == 1
    steps = (
        TermCounter(),
        FilterSelector("chi", 5),
        TfidfTransformer(sublinear_tf=True),
        LinearSVC(),
    )
    predicted = make_pipeline(*steps).fit(TEXTS[~test], documents.y[~test]).predict(TEXTS[test])
    expected = 100 * f1_score(documents.y[test], predicted, average="micro")
    assert scores.query("k == 5 and fold == 1")["micro_f1"].item() == pytest.approx(expected)


def test_selection_inside_the_folds_finds_nothing_in_noise():
    noise = sparse.csr_array(np.random.default_rng(0).poisson(0.3, (100, 5000)))
    documents = labelled(noise, "ab" * 50)
    scores = cross_validate(documents, TermCounter(), ["chi"], [50], n_jobs=1)
    assert abs(scores.query("k == 50")["micro_f1"].mean() - 50) < 13
    leaked = labelled(FilterSelector("chi", 50).fit_transform(noise, documents.y), documents.y)
    assert cross_validate(leaked, TermCounter(), ["chi"], [50], n_jobs=1)["micro_f1"].mean() > 80


def test_folds_spread_each_category_and_keep_copies_together():
    fold_of = assign_folds(SEVERAL, 5)
    held = DUMMIES.groupby(fold_of).sum()
    assert ((held - held.mean()).abs() <= 3).all(axis=None)
    assert (assign_folds(SEVERAL, 5, seed=1) != fold_of).any()
    twice = assign_folds(labelled([*TEXTS[:20], *(TEXTS[:20] + "\n")], "ab" * 20), 5)
    np.testing.assert_array_equal(twice[:20], twice[20:])


def test_a_category_too_small_to_fold_is_named_and_can_be_left_out():
    documents = labelled(TEXTS[:12], ["a", "b"] * 5 + ["NA"] * 2)
    with pytest.raises(ValueError, match=r"5 folds need 5 .*'NA' \(2\).*min_category_size"):
        assign_folds(documents, 5)
    kept = without_small_categories(documents, 5)
    assert kept.categories.tolist() == ["a", "b"]
    assert np.bincount(assign_folds(kept, 5)).tolist() == [2] * 5


def test_the_smallest_selection_within_one_standard_error_is_recommended():
    folds = {
        ("chi", 10): [60, 60],
        ("chi", 20): [78.5, 78.5],
        ("ig", 20): [79, 79],
        ("ig", 50): [78, 82],  # mean 80, standard error 2
        (ALL_TERMS, np.inf): [90, 90],
    }
    rows = [(*key, value) for key, values in folds.items() for value in values]
    choice, best = recommend(summarise(pd.DataFrame(rows, columns=["method", "k", "macro_f1"])))
    assert choice[["method", "k"]].tolist() == ["ig", 20]
    assert best[["k", "mean", "error"]].tolist() == [50, 80, pytest.approx(2)]


def test_with_several_labels_a_document_gets_all_that_fit_and_at_least_one():
    counts = sparse.csr_array(np.tile([[1, 0, 0], [0, 1, 0], [1, 1, 0], [0, 0, 1]], (5, 1)))
    y = np.c_[counts.toarray(), np.zeros(20, int)]
    classifier = LabelClassifier().fit(counts, y)
    np.testing.assert_array_equal(classifier.predict(counts), y)
    assert classifier.predict(sparse.csr_array((1, 3))).sum() == 1


def test_the_final_selection_feeds_its_classifier():
    selection, classifier, counts = fit_final(SEVERAL, TermCounter(), FilterSelector(k=30))
    assert (selection.transform(TEXTS) != counts).nnz == 0
    [predicted] = classifier.predict(
        selection.transform(["OPEC cuts crude oil output, in barrels"])
    )
    assert SEVERAL.categories[predicted == 1].tolist() == ["crude"]
