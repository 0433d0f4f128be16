"""The classifier that judges a selection on a reader's corpus, and the final selection."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.svm import LinearSVC

from termsieve.corpora.files import Documents
from termsieve.selection.report import kept_columns, term_report
from termsieve.selection.transformer import Selection, described
from termsieve.text import TermCounter
from termsieve.text.vocabulary import fewest_documents

ENTRIES_IN_ONE_FIT = 100_000


class LabelClassifier(ClassifierMixin, BaseEstimator):
    """TF-IDF of the columns that it is given, and a linear SVM for each category.

    With a label matrix, a document gets each category on the positive side of its SVM, and always
    the one that scores highest. Values that are already weights skip the TF-IDF.
    """

    def fit(self, X: sparse.csr_array, y: np.ndarray) -> Self:
        """Train on counts."""
        weighted = bool((X.data != np.rint(X.data)).any())
        self.tfidf_ = None if weighted else TfidfTransformer(sublinear_tf=True).fit(X)
        self.several_ = y.ndim == 2
        self.classes_ = np.arange(y.shape[1]) if self.several_ else np.unique(y)
        vectors = self._vectors(X)
        members = y.astype(bool) if self.several_ else y[:, None] == self.classes_
        self.coef_ = np.zeros((len(self.classes_), X.shape[1]))
        self.intercept_ = np.where(members.all(axis=0), 1.0, -1.0)
        mixed = np.flatnonzero(members.any(axis=0) & ~members.all(axis=0))
        design = sparse.hstack([vectors, sparse.csr_array(np.ones((len(y), 1)))], format="csr")
        together = max(ENTRIES_IN_ONE_FIT // design.nnz, 1)
        for start in range(0, len(mixed), together):
            group = mixed[start : start + together]
            weights = _svm_weights(design, members[:, group])
            self.coef_[group], self.intercept_[group] = weights[:, :-1], weights[:, -1]
        return self

    def decision_function(self, X: sparse.csr_array) -> np.ndarray:
        """Documents × categories: how far each document is on the positive side of each SVM."""
        return self._vectors(X) @ self.coef_.T + self.intercept_

    def predict(self, X: sparse.csr_array) -> np.ndarray:
        """Labels, in the shape of those that it was trained on."""
        margins = self.decision_function(X)
        best = margins.argmax(axis=1)
        if not self.several_:
            return self.classes_[best]
        return ((margins > 0) | (best[:, None] == self.classes_)).astype(np.int8)

    def _vectors(self, X: sparse.csr_array) -> sparse.csr_array:
        return sparse.csr_array(X if self.tfidf_ is None else self.tfidf_.transform(X))


def _svm_weights(design: sparse.csr_array, members: np.ndarray) -> np.ndarray:
    """A `LinearSVC` for each column of `members`, solved as the blocks of one problem.

    On a small corpus, scikit-learn's checks of a call cost more than its fit.
    """
    blocks = sparse.csr_array(sparse.block_diag([design] * members.shape[1], format="csr"))
    blocks.indices, blocks.indptr = sparse.safely_cast_index_arrays(blocks, np.int32)
    svm = LinearSVC(dual=True, fit_intercept=False, random_state=0).fit(blocks, members.T.ravel())
    return svm.coef_.reshape(members.shape[1], -1)


def count_rows(
    documents: Documents, counter: TermCounter, train: Any, test: Any
) -> tuple[sparse.csr_array, sparse.csr_array, np.ndarray]:
    """The counts of two sets of rows, and the terms: those of the first set. Fits `counter`."""
    if documents.features is None:
        counts = counter.fit_transform(documents.X[train])
        return counts, counter.transform(documents.X[test]), counter.get_feature_names_out()
    values = documents.X[train]
    fewest = max(fewest_documents(counter.min_df, values.shape[0]), 1)
    kept = np.flatnonzero((values > 0).sum(axis=0) >= fewest)
    if not kept.size:
        raise ValueError(f"No feature reaches min_df={counter.min_df}.")
    return values[:, kept], documents.X[test][:, kept], documents.features[kept]


def fit_final(
    documents: Documents, counter: TermCounter, selector: Any
) -> tuple[Selection, LabelClassifier, sparse.csr_array]:
    """On all documents: the selection, a classifier of its counts, and those counts."""
    counter = clone(counter)
    counts, _, terms = count_rows(documents, counter, slice(None), slice(0))
    selector = clone(selector).fit(counts, documents.y)
    kept = kept_columns(selector)
    if documents.features is None:
        selection = Selection.from_fitted(counter, selector, documents.categories.tolist())
    else:
        report = term_report(selector, terms[kept], terms[kept], documents.categories.tolist())
        selection = Selection(report, None, described(selector))
    return selection, LabelClassifier().fit(counts[:, kept], documents.y), counts[:, kept]
