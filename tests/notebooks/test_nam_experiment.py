from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics import accuracy_score, precision_score, recall_score
from sklearn.preprocessing import MaxAbsScaler
from sklearn.svm import SVC

from termsieve import FilterSelector, score_terms
from termsieve.book import nam
from termsieve.corpora import Corpus


@pytest.fixture(scope="module")
def corpus():
    """Synthetic: 3 categories with 8 favourite terms each, and some documents in two."""
    generator = np.random.default_rng(0)
    labels = np.eye(3, dtype=np.int8)[generator.choice(3, 400, p=[0.5, 0.3, 0.2])]
    labels[::7, 2] = 1
    rates = 0.2 + labels @ np.kron(np.eye(3), generator.uniform(0.1, 0.9, 8))
    counts = sparse.csr_array(generator.poisson(rates))
    split = np.where(np.arange(400) < 280, "train", "test")
    terms = np.array([f"t{column}" for column in range(24)])
    return Corpus("synthetic", counts, labels, np.array(["A", "B", "C23"]), terms, split, "")


def plain_f1(corpus, columns):
    train, test = corpus.train.with_copies(), corpus.test.with_copies()
    tfidf = TfidfTransformer(sublinear_tf=True).fit(train.counts)
    X, X_test = (tfidf.transform(part.counts)[:, sorted(columns)] for part in (train, test))
    scale = MaxAbsScaler().fit(X).transform
    predicted = SVC(kernel="linear").fit(scale(X), train.labels).predict(scale(X_test))
    options = {"average": "macro", "zero_division": 0}
    P, R = (f(test.labels, predicted, **options) for f in (precision_score, recall_score))
    return [200 * P * R / (P + R), 100 * accuracy_score(test.labels, predicted)]


def test_table_9_trains_on_the_three_sets(corpus, notebook):
    train = corpus.train.with_copies()
    fcfs, cmfs = (
        set(FilterSelector(score, 6).fit(train.counts, train.labels).ranking_[:6])
        for score in ("fcfs", "cmfs")
    )
    sets = {"only_other": cmfs - fcfs, "only_fcfs": fcfs - cmfs, "shared": fcfs & cmfs}
    page = notebook(9)
    table = page.contests(corpus, 1, "as written", page.as_written, page.protocol, size=6)
    assert all(sets.values())
    for name, columns in sets.items():
        rows = table[(table["other_method"] == "CMFS") & (table["terms"] == name)]
        assert rows["n_terms"].tolist() == [len(columns)] * 2
        assert rows["percent"].tolist() == pytest.approx(plain_f1(corpus, columns))


def test_a_place_goes_to_the_category_that_the_term_marks(notebook):
    """Synthetic: a has three terms of its own, b has one, and c has only the common term."""
    rows = {"a": [3, 3, 3, 0, 1], "b": [0, 0, 0, 9, 1], "c": [0, 0, 0, 0, 1]}
    labels = np.repeat(list(rows), 4)
    counts = np.array([rows[label] for label in labels])
    counts[::2, -1] += 1
    split = np.full(12, "train")
    corpus = Corpus("synthetic", sparse.csr_array(counts), labels, labels[::4], None, split, "")
    assert notebook(10).places_by_step(corpus, size=5)["FCFS, max"].tolist() == [3, 1, 1]
    assert notebook(10).places_by_step(corpus, size=2)["FCFS, max"].tolist() == [0, 1, 1]


def test_the_cut_takes_only_test_labels_of_c23(corpus):
    cut = nam.with_c23_cut(corpus, n_test=5)
    assert cut.train.fingerprint == corpus.train.fingerprint
    assert cut.test.labels.sum(axis=0).tolist() == [*corpus.test.labels.sum(axis=0)[:2], 5]
    assert cut.labels.any(axis=1).all()


def test_terms_follow_their_first_training_document(corpus):
    counts = sparse.csr_array([[1, 0, 0], [0, 0, 2], [0, 3, 4], [5, 0, 0]])
    split, terms = np.array(["test", "train", "train", "train"]), np.array(["x", "y", "z"])
    small = replace(corpus.rows(np.arange(4)), counts=counts, split=split, terms=terms)
    ordered = nam.in_order_of_appearance(small)
    assert ordered.terms.tolist() == ["z", "y", "x"]
    np.testing.assert_array_equal(ordered.counts.toarray(), counts.toarray()[:, ::-1])


def test_a_separation_for_each_term_equals_table_2_term_by_term(corpus, notebook):
    train = corpus.train.with_copies()
    weights = TfidfTransformer(sublinear_tf=True).fit_transform(train.counts).toarray()
    fcfs = score_terms(train.counts, train.labels, "fcfs", per_category=True)
    values = []
    for row, inside in zip(fcfs, train.membership.T, strict=True):
        gap = weights[inside].mean(axis=0) - weights.mean(axis=0)
        values.append(row / (inside.sum() * gap**2 / weights[inside].var(axis=0)))
    ours = notebook(10).for_each_term(train.counts, train.labels)
    np.testing.assert_allclose(ours, np.max(values, axis=0))


def test_sizes_above_the_vocabulary_are_left_out_in_words(corpus, notebook):
    page = notebook(7)
    given = corpus, 1, "as written", page.as_written
    with pytest.warns(UserWarning, match=r"left out: \[60\]"):
        table = page.f1_by_size(*given, [60, 20, 7], page.protocol)
    assert table["n_terms"].unique().tolist() == [7, 20]
    with pytest.warns(UserWarning), pytest.raises(ValueError, match="Every size is above"):
        page.f1_by_size(*given, [60], page.protocol)


def test_the_scores_on_the_page_are_the_librarys(corpus, notebook):
    train, steps = corpus.train.with_copies(), notebook(10).steps
    for step, name in (("FCFS, max", "fcfs"), ("ExFCFS", "exfcfs")):
        ours, theirs = score_terms(train.counts, train.labels, [steps[step].criterion, name], "max")
        np.testing.assert_allclose(ours, theirs)


def test_the_lead_of_the_open_choices_is_over_the_best_rival(committed):
    rows = committed("nam_choices_reuters").query("measure == 'macro_f1' and n_terms == 20")
    f1 = rows.pivot(index="reading", columns="method", values="percent")
    lead = f1.pop("ExFCFS") - f1.max(axis="columns")
    shown = committed("ablation_choices").query("corpus == 'reuters'").set_index("reading")["20"]
    assert shown.str.split().str[0].to_dict() == lead.map("{:+.1f}".format).to_dict()


def test_unknown_readings_and_stop_lists_are_named(corpus):
    with pytest.raises(ValueError, match="Unknown reading 'literal'"):
        nam.under("literal", corpus)
    with pytest.raises(ValueError, match="Unknown stop list 'german'"):
        nam.with_stop_list(corpus, "german")
