"""Held-out F1 against the number of terms, for every method on one corpus."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.model_selection import KFold

from termsieve._measures import category_f1_of, outcomes
from termsieve.book.frontier.contenders import CONTENDERS, Training, select
from termsieve.book.nam.comparisons import compared, measured
from termsieve.book.nam.protocol import Experiment
from termsieve.comparison.cache import run_cells
from termsieve.comparison.intervals import Bootstrap, estimate
from termsieve.corpora.corpus import Corpus
from termsieve.genetic.catak_classifiers import CLASSIFIERS, fit_classifier
from termsieve.greedy import GreedySelector

SIZES = (10, 20, 50, 100, 200, 500, 1000)
RECOMMENDED = "Greedy"


def frontier(
    corpus: Corpus,
    n_jobs: int = -1,
    methods: Sequence[str] = tuple(CONTENDERS),
    sizes: Sequence[int] = SIZES,
    seed: int = 0,
) -> pd.DataFrame:
    """Test Macro-F1 with its own interval, the lead over Greedy, and the time to select."""
    experiment = Experiment(corpus, seed=seed, n_jobs=n_jobs)
    data = Training(experiment.train.counts, experiment.train_weights, experiment.targets)
    names = list(dict.fromkeys([RECOMMENDED, *methods]))
    cells = [{"method": name, "sizes": list(sizes), "seed": seed} for name in names]
    chosen = run_cells(select, data, cells, n_jobs=n_jobs, label=f"{corpus.name} selections")
    picks = {
        (name, k): (columns, seconds)
        for name, selections in zip(names, chosen, strict=True)
        for k, columns, seconds in sorted(selections, key=lambda selection: selection[0])
    }
    totals = experiment.totals([columns for columns, _ in picks.values()], f"{corpus.name} fits")
    f1 = {cell: measured(total)["macro_f1"] for cell, total in zip(picks, totals, strict=True)}
    return pd.DataFrame(
        {"method": name, "n_terms": k, "n_kept": len(columns), "seconds": round(seconds, 3)}
        | dict(zip(("from", "to"), np.round(estimate(f1[name, k])[1:], 6), strict=True))
        | compared(f1[name, k], f1[RECOMMENDED, k])
        for (name, k), (columns, seconds) in picks.items()
    )


def training_folds(
    corpus: Corpus,
    n_jobs: int = -1,
    methods: Sequence[str] = ("Greedy", "ExFCFS", "CHI"),
    sizes: Sequence[int] = (10, 20, 50, 200),
    n_folds: int = 5,
    seed: int = 0,
) -> pd.DataFrame:
    """The same comparison within the training documents; the folds' outcomes are pooled."""
    train = corpus.train
    found: dict[tuple[str, int], list[np.ndarray]] = {}
    for _, held_out in KFold(n_folds, shuffle=True, random_state=seed).split(train.split):
        split = np.where(np.isin(np.arange(len(train.split)), held_out), "test", "train")
        fold = Experiment(replace(train, split=split), n_jobs=n_jobs)
        data = Training(fold.train.counts, fold.train_weights, fold.targets)
        cells = [{"method": name, "sizes": [max(sizes)], "seed": seed} for name in methods]
        chosen = run_cells(select, data, cells, n_jobs=n_jobs, label="training folds")
        for name, [(_, order, _)] in zip(methods, chosen, strict=True):
            predictions = fold.predictions([order[:k] for k in sizes], "training folds")
            for k, predicted in zip(sizes, predictions, strict=True):
                found.setdefault((name, k), []).append(fold.outcomes(predicted))
    bootstrap = Bootstrap(len(train.split), seed=seed)
    f1 = {
        cell: measured(bootstrap.totals(np.concatenate(parts)))["macro_f1"]
        for cell, parts in found.items()
    }
    return pd.DataFrame(
        {"method": name, "n_terms": k} | compared(values, f1[methods[0], k])
        for (name, k), values in f1.items()
    )


def against_all_features(
    corpus: Corpus, n_jobs: int = -1, sizes: Sequence[int] = (100, 200, 500, 1000), seed: int = 0
) -> pd.DataFrame:
    """Çatak's classifiers and F1 on Greedy's terms; the lead is over all features."""
    train, test = corpus.train, corpus.test
    order = GreedySelector(max(sizes)).fit(train.counts, train.labels).ranking_
    bootstrap = Bootstrap(len(test.labels), seed=seed)

    def f1(classifier: str, columns: np.ndarray) -> np.ndarray:
        model = fit_classifier(classifier, train.counts[:, columns], train.labels, seed)
        found = outcomes(test.labels, model.predict(test.counts[:, columns]))
        return 100 * category_f1_of(bootstrap.totals(found))[:, -1]

    with_all = {classifier: f1(classifier, np.sort(order)) for classifier in CLASSIFIERS}
    return pd.DataFrame(
        {"classifier": classifier, "n_terms": k, "all_features": round(reference[0], 6)}
        | compared(f1(classifier, np.sort(order[:k])), reference)
        for classifier, reference in with_all.items()
        for k in sizes
    )
