"""The suspect terms of a model of 20 Newsgroups, and what leaving them out costs.

    python tests/benchmarks/model_suspects.py

Each model is scored on the test posts as they come, and on the same posts without headers,
signatures and quotations, by scikit-learn's rules.
"""

from sklearn.datasets._twenty_newsgroups import (
    strip_newsgroup_footer,
    strip_newsgroup_header,
    strip_newsgroup_quoting,
)

from termsieve import load_corpus
from termsieve.selection import TermClassifier

K = 200


def main():
    corpus = load_corpus("20newsgroups", as_text=True)
    test = corpus.test
    bare = [
        strip_newsgroup_quoting(strip_newsgroup_footer(strip_newsgroup_header(post)))
        for post in test.X
    ]
    for drop in (False, True):
        model = TermClassifier(K, sizes=[K], folds=2, drop_suspects=drop).fit(corpus.train)
        print(f"drop_suspects={drop}")
        print("  as they come:", model.assess(test))
        print("  bare:", model.assess(bare, test.y))
        suspects = model.findings_.terms.query("suspect != ''")["readable"]
        print(f"  {len(suspects)} suspect terms:", ", ".join(suspects), flush=True)


if __name__ == "__main__":
    main()
