import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfTransformer

from termsieve.filters import as_counts, document_frequency, idf, tfidf


def test_tfidf_is_scikit_learns_with_the_idf_of_the_training_rows():
    rng = np.random.default_rng(0)
    train, test = (as_counts(rng.poisson(np.linspace(0, 1, 40), (n, 40))) for n in (50, 20))
    theirs = TfidfTransformer(sublinear_tf=True).fit(train)
    learnt = idf(document_frequency(train), 50)
    np.testing.assert_allclose(learnt, theirs.idf_, rtol=1e-14)
    for ours, counts in ((tfidf(train), train), (tfidf(test, learnt), test)):
        np.testing.assert_allclose(ours.toarray(), theirs.transform(counts).toarray(), rtol=1e-14)


def test_a_value_under_one_takes_no_logarithm_and_the_input_stays():
    counts = as_counts([[0.3, 0.4], [0, 0]])
    assert tfidf(counts, np.ones(2)).toarray().ravel() == pytest.approx([0.6, 0.8, 0, 0])
    assert counts.data.tolist() == [0.3, 0.4]


@pytest.mark.parametrize("n_documents", [0, 2])
def test_tfidf_of_no_entries(n_documents):
    assert tfidf(as_counts(np.zeros((n_documents, 3)))).shape == (n_documents, 3)
