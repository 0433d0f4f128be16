"""GreedySelector beside abess on Forman's corpora, and its CPU time beside RFE's."""

import argparse

import numpy as np
from abess import MultiTaskRegression
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.feature_extraction.text import TfidfTransformer

from termsieve import compare, load_corpus

CORPORA = ["oh0", "oh10", "oh15", "tr11", "tr23", "tr41"]  # abess takes minutes on wap


class Abess(BaseEstimator):
    """The best subset of TF-IDF columns for least squares on all categories at once."""

    def __init__(self, k=10):
        self.k = k

    def fit(self, X, y):
        weights = sparse.csc_matrix(TfidfTransformer(sublinear_tf=True).fit_transform(X))
        members = (y[:, None] == np.unique(y)).astype(float)
        members /= members.std(axis=0)  # a small category counts in full, as in macro F1
        model = MultiTaskRegression(support_size=[self.k], thread=1).fit(weights, members)
        self.support_ = np.abs(model.coef_).sum(axis=1) > 0
        return self

    def get_support(self):
        return self.support_


def beside_abess():
    methods = {"greedy": "greedy", "ig (round-robin)": "ig", "abess": Abess()}
    result = compare(CORPORA, methods, [10, 20, 50, 200], ["svm", "nb"], folds=3, n_jobs=1)
    print("Macro F1, the mean over", ", ".join(CORPORA))
    print(result.table().groupby(["classifier", "method"], sort=False).mean().round(1))


def beside_rfe():
    corpus = load_corpus("20newsgroups")
    rounds = [
        compare(corpus, ["greedy", "rfe"], [200], ["nb"], n_jobs=1, cache=False).scores["seconds"]
        for _ in range(5)
    ]
    ours, theirs = np.median(rounds, axis=0)
    print(f"200 terms of 20 Newsgroups: greedy {ours:.1f} s, RFE {theirs:.1f} s")
    print(f"RFE takes {theirs / ours:.1f}× as long")


if __name__ == "__main__":
    parts = {"abess": beside_abess, "rfe": beside_rfe}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    only = parser.parse_args().only
    for name in [only] if only else parts:
        parts[name]()
