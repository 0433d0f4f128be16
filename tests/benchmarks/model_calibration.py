"""The F1 that a model claims, and its confidence, against what it does on test documents.

    python tests/benchmarks/model_calibration.py [NAME ...] [-k 200]

A corpus without a split is halved, by category. `--within` chooses k in the place of `-k`.
"""

import argparse

import numpy as np
from sklearn.model_selection import train_test_split

from termsieve import load_corpus
from termsieve.classifier import TermClassifier

CORPORA = ["reuters", "ohsumed", "oh0", "wap", "tr41"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=CORPORA)
    parser.add_argument("-k", type=int, default=200)
    parser.add_argument("--within", type=float)
    arguments = parser.parse_args()
    print("corpus | k | F1 claimed | test F1 | confidence | right | calibration error")
    for name in arguments.names:
        corpus = load_corpus(name)
        train, test = corpus.train, corpus.test
        if not len(test.y):
            rows = np.arange(len(corpus.y))
            halves = train_test_split(rows, test_size=0.5, stratify=corpus.y, random_state=0)
            train, test = map(corpus.rows, halves)
        if arguments.within is None:
            model = TermClassifier(arguments.k, sizes=[arguments.k]).fit(train)
        else:
            model = TermClassifier(within=arguments.within).fit(train)
        found, stated = model.assess(test), 100 * model.explain(test)["confidence"].mean()
        figures = model.findings_.choice.f1, found.macro_f1, stated, found.accuracy
        shown = (f"{figure:.1f}" for figure in (*figures, found.calibration_error))
        print(name, len(model.terms_), *shown, sep=" | ", flush=True)


if __name__ == "__main__":
    main()
