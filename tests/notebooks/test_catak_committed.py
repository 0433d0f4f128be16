"""Recompute rows of each committed table, searched ones too, so that none goes stale unseen."""

import pandas as pd
import pytest

from termsieve import GeneticSelector
from termsieve.book.catak import MEASURES, Trial

pytestmark = pytest.mark.slow
MEASURED = ["n_features", *MEASURES]


@pytest.mark.parametrize("corpus", ["farm-ads", "rcv1-sample"])
def test_table_1(notebook, at_hand, check, corpus):
    check("catak_corpus", corpus, notebook(12).corpus_table(at_hand(corpus)))


@pytest.mark.parametrize(
    ("corpus", "classifier", "reading", "generations"),
    [
        # As written the best masks are born in generation 1, so two give the row of 1,000.
        ("farm-ads", "svm", "as written", 2),
        ("rcv1-sample", "svm", "as written", 2),
        ("farm-ads", "sgd", "reconstruction", 66),
    ],
)
def test_a_selected_row(notebook, at_hand, check, corpus, classifier, reading, generations):
    page, trial = notebook(12), Trial(at_hand(corpus), 1)
    model = page.models[reading][classifier]
    selector = GeneticSelector(model, generations=generations, **page.readings[reading])
    [found] = trial.searches([selector], 5)
    labels = {"classifier": classifier, "mask": "best ever", "chosen_by": "search"}
    row = labels | trial.summary(trial.fits(model, [run.best for run in found]))
    check(f"{page.prefixes[reading]}_masks", corpus, pd.DataFrame([row]), list(labels), MEASURED)


@pytest.mark.parametrize("reading", ["as written", "reconstruction"])
def test_the_first_generations(notebook, at_hand, check, reading):
    page, keys = notebook(12), ["classifier", "run", "generation"]
    given = page.readings[reading], page.models[reading]
    fresh = page.courses(at_hand("farm-ads"), 1, *given, runs=1, generations=2, train_rows=None)
    values = ["offspring_accuracy", "mean_size"]
    check(f"{page.prefixes[reading]}_histories", "farm-ads", fresh, keys, values)


def test_the_smallest_population_as_written(notebook, at_hand, check):
    page, keys = notebook(13), ["mask", "population"]
    fresh = page.by_population(at_hand("farm-ads"), 1, page.readings["as written"], [50], 5, 1)
    fresh = fresh[fresh["mask"] == "best ever"]
    check("catak_populations", "farm-ads", fresh, keys, ["n_features", "test_accuracy"])


def test_the_start_of_a_long_run(notebook, at_hand, check):
    page, keys = notebook(12), ["classifier", "generation"]
    given = page.readings["reconstruction"], {"sgd": "sgd-optimal"}
    fresh = page.stop_by_stop(at_hand("farm-ads"), 1, *given, generations=10)
    check("catak_long_runs", "farm-ads", fresh, keys, [*MEASURED, "lead"])
