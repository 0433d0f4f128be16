"""GreedySelector beside abess on Forman's corpora, and the CPU time of it and its rivals.

python tests/benchmarks/greedy_rivals.py [--only abess|time]
"""

import argparse

import numpy as np
import pandas as pd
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
        from abess import MultiTaskRegression  # the timing runs without it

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
    methods = ["greedy", "greedy (micro_f1)", "cmim", "mrmr", "jmi", "rfe"]
    rounds = [compare(corpus, methods, [200], ["nb"], n_jobs=1, cache=False) for _ in range(3)]
    scores = pd.concat(result.scores for result in rounds)
    seconds = scores.groupby("method", sort=False)["seconds"].median()
    print("200 terms of 20 Newsgroups, the median of three rounds")
    print(pd.DataFrame({"CPU seconds": seconds, "RFE over it": seconds["rfe"] / seconds}).round(1))


if __name__ == "__main__":
    parts = {"abess": beside_abess, "time": beside_rfe}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    only = parser.parse_args().only
    for name in [only] if only else parts:
        parts[name]()
