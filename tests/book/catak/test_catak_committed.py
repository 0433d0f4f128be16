"""Recompute rows of each committed table, searched ones too, so that none goes stale unseen."""

from functools import cache

import pandas as pd
import pytest

from termsieve import load_corpus
from termsieve._places import BUNDLE
from termsieve.book.catak import catak_reconstruction as reconstruction
from termsieve.book.catak import catak_studies as catak
from termsieve.book.catak.catak_fits import Trial
from termsieve.book.catak.catak_readings import settings_of
from termsieve.book.store import load_table
from termsieve.corpora import is_at_hand

pytestmark = pytest.mark.slow
TABLES = BUNDLE / "outputs" / "tables"
MEASURED = ["n_features", "train_f1", "train_accuracy", "test_f1", "test_accuracy"]


@cache
def at_hand(name):
    if not is_at_hand(name):
        pytest.skip(f"{name} is not at hand")
    return load_corpus(name)


def check(kind, corpus, fresh, keys, values):
    """Every fresh row must be in the committed table, with the same values."""
    stored, record = load_table(TABLES, f"catak_{kind}_{corpus}")
    assert record["data_sha256"] == at_hand(corpus).fingerprint
    assert len(fresh)
    expected = fresh[keys].merge(stored, how="left") if keys else stored
    assert fresh[values].to_numpy(float) == pytest.approx(
        expected[values].to_numpy(float), abs=1e-6
    )


def searched_row(corpus, classifier, reading, generations):
    trial, settings = Trial(at_hand(corpus), 1), settings_of(classifier, reading)
    [found] = catak.searches(trial, [settings], 5, generations)
    fits = trial.fits(settings["classifier"], [run.best for run in found])
    labels = {"classifier": classifier, "mask": "best ever", "chosen_by": "search"}
    return pd.DataFrame([labels | trial.summary(fits)]), list(labels)


@pytest.mark.parametrize("corpus", ["farm-ads", "rcv1-sample"])
def test_table_1(corpus):
    fresh = catak.corpus_table(at_hand(corpus))
    check("corpus", corpus, fresh, [], list(fresh))


@pytest.mark.parametrize("corpus", ["farm-ads", "rcv1-sample"])
def test_the_selected_row_of_table_2_as_written(corpus):
    """Its best masks are born in generation 1, so two generations give the row of 1,000."""
    check("masks", corpus, *searched_row(corpus, "svm", "as written", 2), MEASURED)


def test_the_selected_row_of_table_4_under_the_reconstruction():
    row = searched_row("farm-ads", "sgd", "reconstruction", 66)
    check("reconstruction_masks", "farm-ads", *row, MEASURED)


@pytest.mark.parametrize(
    ("kind", "reading"),
    [("histories", "as written"), ("reconstruction_histories", "reconstruction")],
)
def test_the_first_generations(kind, reading):
    fresh = catak.histories(at_hand("farm-ads"), 1, runs=1, generations=2, reading=reading)
    keys = ["classifier", "run", "generation"]
    check(kind, "farm-ads", fresh, keys, ["offspring_accuracy", "mean_size"])


def test_the_smallest_population_as_written():
    fresh = catak.populations(at_hand("farm-ads"), 1, [50], generations=1)
    fresh, keys = fresh[fresh["mask"] == "best ever"], ["mask", "population"]
    check("populations", "farm-ads", fresh, keys, ["n_features", "test_accuracy"])


def test_the_start_of_a_long_run():
    fresh = reconstruction.long_runs(at_hand("farm-ads"), 1, ["sgd"], runs=1, generations=10)
    check("long_runs", "farm-ads", fresh, ["classifier", "generation"], [*MEASURED, "lead"])
