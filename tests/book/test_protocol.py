from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics import accuracy_score, f1_score, precision_score, recall_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import MaxAbsScaler
from sklearn.svm import SVC

from termsieve import FilterSelector
from termsieve.book.frontier import frontier
from termsieve.book.frontier.contenders import CONTENDERS
from termsieve.book.nam import ablation
from termsieve.book.nam import nam_studies as nam
from termsieve.book.nam.protocol import Experiment
from termsieve.corpora import Corpus


@pytest.fixture(scope="module")
def corpus():
    """Synthetic: 3 categories with 8 favourite terms each, and some documents in two."""
    generator = np.random.default_rng(0)
    labels = np.eye(3, dtype=np.int8)[generator.choice(3, 400, p=[0.5, 0.3, 0.2])]
    labels[::7, 2] = 1
    rates = 0.2 + labels @ np.kron(np.eye(3, 8), generator.uniform(0.1, 0.9, 8))
    counts = sparse.csr_array(generator.poisson(rates))
    split = np.where(np.arange(400) < 280, "train", "test")
    return Corpus("synthetic", counts, labels, np.array(["a", "b", "c"]), None, split, "")


def plain_predictions(train, test, k, classifier):
    kept = FilterSelector("exfcfs", k).fit(train.counts, train.labels).get_support()
    tfidf = TfidfTransformer(sublinear_tf=True).fit(train.counts)
    X, X_test = (tfidf.transform(part.counts)[:, kept] for part in (train, test))
    scaler = MaxAbsScaler().fit(X)
    return classifier.fit(scaler.transform(X), train.labels).predict(scaler.transform(X_test))


def test_a_cell_equals_the_experiment_done_with_scikit_learn(corpus):
    train, test = corpus.train.with_copies(), corpus.test.with_copies()
    predicted = plain_predictions(train, test, 10, SVC(kernel="linear"))
    P, R = (f(test.labels, predicted, average="macro") for f in (precision_score, recall_score))
    ours = nam.f1_by_size(corpus, 1, sizes=[10]).query("method == other == 'ExFCFS'")
    assert ours["percent"].tolist() == pytest.approx(
        [200 * P * R / (P + R), 100 * accuracy_score(test.labels, predicted)]
    )


def test_one_classifier_a_category_equals_scikit_learns(corpus):
    svms = OneVsRestClassifier(SVC(kernel="linear"))
    predicted = plain_predictions(corpus.train, corpus.test, 10, svms)
    experiment = Experiment(corpus, "one classifier a category", n_jobs=1)
    [totals] = experiment.totals([experiment.ranking("exfcfs")[:10]], "test")
    hits, claims, members = totals[0].sum(axis=1)
    micro = f1_score(corpus.test.labels, predicted, average="micro")
    assert 2 * hits / (claims + members) == pytest.approx(micro)


def test_selection_never_reads_the_test_documents(corpus):
    counts, labels = corpus.counts.toarray(), corpus.labels.copy()
    counts[280:], labels[280:] = 9 - np.minimum(counts[280:], 9), labels[280:, ::-1]
    other = replace(corpus, counts=sparse.csr_array(counts), labels=labels)
    ours, theirs = Experiment(corpus), Experiment(other)
    assert (ours.ranking("exfcfs") == theirs.ranking("exfcfs")).all()
    assert (ours.train_weights != theirs.train_weights).nnz == 0


def test_the_disputed_and_shared_terms_make_up_a_list(corpus):
    sizes = nam.overlap(corpus, 1, size=9).pivot_table("n_terms", "other_method", "terms")
    assert (sizes["only_fcfs"] == sizes["only_other"]).all()
    assert (sizes["only_fcfs"] + sizes["shared"] == 9).all()
    assert sizes["only_fcfs"].max() > 0


def test_every_place_goes_to_one_category(corpus):
    assert (ablation.places(corpus, size=9)[list(ablation.STEPS)].sum() == 9).all()


@pytest.mark.parametrize("sizes", ["[20, 60]", [], [0], [2.5], 20])
def test_bad_sizes_are_named(corpus, sizes):
    with pytest.raises(ValueError, match="sizes must be a list"):
        nam.f1_by_size(corpus, 1, sizes=sizes)


def test_every_contender_keeps_to_the_budget_and_beats_chance(corpus):
    table = frontier.frontier(corpus, 1, sizes=[20]).set_index("method")
    assert list(table.index) == list(CONTENDERS)
    assert (table["n_kept"].drop("Genetic (paper)") == 20).all()
    assert (table["from"].drop("Genetic (paper)") > 50).all()
    assert table["lead"].to_numpy() == pytest.approx(
        table["percent"] - table.loc["Greedy", "percent"], abs=1e-5
    )
