"""Recompute a few cells of each committed result, so that none goes stale unseen."""

import os
from functools import cache
from pathlib import Path

import pandas as pd
import pytest

from termsieve import load_corpus
from termsieve._measures import dimension_reduction_rate
from termsieve._places import BUNDLE
from termsieve.book.catak import catak_studies as catak
from termsieve.book.catak import catak_tables
from termsieve.book.catak import search_settings as settings
from termsieve.book.frontier import frontier, frontier_tables
from termsieve.book.nam import nam_tables
from termsieve.book.store import load_table

TABLES = BUNDLE / "outputs" / "tables"
FILES = {
    "ohsumed": "ohsumed-first-20000-docs.tar.gz",
    "farm-ads": "farm-ads-vect.gz",
    "news20-rebuilt": "20news-bydate.tar.gz",
    "rcv1-sample": "rcv1-sample.binary.bz2",
}


@cache
def at_hand(name):
    folder = os.environ.get("TERMSIEVE_DATA")
    if name in FILES and not (folder and (Path(folder) / FILES[name]).is_file()):
        pytest.skip(f"TERMSIEVE_DATA does not hold {FILES[name]}")
    return load_corpus(name)


def check(name, corpus, fresh, keys, values, tolerance=1e-6):
    """Every fresh row must be in the committed table, with the same values."""
    stored, record = load_table(TABLES, f"{name}_{corpus}")
    assert record["data_sha256"] == at_hand(corpus).fingerprint
    assert len(fresh)
    expected = fresh[keys].merge(stored, how="left") if keys else stored
    assert fresh[values].to_numpy(float) == pytest.approx(
        expected[values].to_numpy(float), abs=tolerance
    )


CELL = ["method", "n_terms", "measure"]
COMPARED = ["percent", "lead", "low", "high"]
NAM = {
    "corpus": ({}, ["category"], ["train_docs", "test_docs", "corpus_terms"]),
    "f1": ({"sizes": [20]}, [*CELL, "other"], COMPARED),
    "categories": ({}, ["method", "category", "other"], COMPARED),
    "overlap": ({}, ["other_method", "terms", "measure"], COMPARED),
    "merges": ({"sizes": [20]}, [*CELL, "merge"], COMPARED),
    "factors": ({"sizes": [20]}, CELL, COMPARED),
    "places": ({}, ["category"], ["separation", "FCFS, mean", "ExFCFS"]),
    "choices": ({"sizes": [20]}, [*CELL, "reading"], COMPARED),
}


class TestFilters:
    @pytest.mark.parametrize("kind", NAM)
    @pytest.mark.parametrize("corpus", nam_tables.CORPORA)
    def test_study(self, corpus, kind):
        options, keys, values = NAM[kind]
        fresh = nam_tables.STUDIES[kind](at_hand(corpus), 1, **options)
        check(f"nam_{kind}", corpus, fresh, keys, values)

    def test_thinned(self):
        fresh = nam_tables.STUDIES["thinned"](at_hand("ohsumed"), 1, sizes=[20])
        check("nam_thinned", "ohsumed", fresh, CELL, ["percent"])

    @pytest.mark.parametrize("corpus", nam_tables.CORPORA)
    def test_rates_follow_from_the_f1_table(self, corpus):
        keys = ["method", "measure", "other"]
        groups = load_table(TABLES, f"nam_f1_{corpus}")[0].groupby(keys)
        rates = groups.apply(lambda g: dimension_reduction_rate(g["n_terms"], g["percent"]))
        check("nam_rates", corpus, rates.reset_index(name="percent"), keys, ["percent"], 1e-3)

    @pytest.mark.parametrize("corpus", nam_tables.CORPORA)
    def test_training_folds(self, corpus):
        fresh = frontier.training_folds(at_hand(corpus), 1, methods=["Greedy"], sizes=[10])
        check("frontier_folds", corpus, fresh, ["method", "n_terms"], ["percent"])


class TestSearchesAndFrontier:
    @pytest.mark.parametrize("corpus", catak_tables.CORPORA)
    def test_table_1(self, corpus):
        fresh = catak.corpus_table(at_hand(corpus))
        check("catak_corpus", corpus, fresh, [], list(fresh))

    @pytest.mark.parametrize("corpus", catak_tables.CORPORA)
    def test_the_first_generations(self, corpus):
        fresh = catak.histories(at_hand(corpus), 1, runs=1, generations=2)
        keys = ["classifier", "run", "generation"]
        check("catak_histories", corpus, fresh, keys, ["offspring_accuracy", "mean_size"])

    @pytest.mark.parametrize("corpus", catak_tables.CORPORA)
    def test_all_features(self, corpus):
        trial, width = catak.Trial(at_hand(corpus), 1), at_hand(corpus).counts.shape[1]
        [fit] = trial.fits("svm", [range(width)])
        row = {"classifier": "svm", "mask": "all", "train_f1": fit.on_train[0]}
        fresh = pd.DataFrame([row | {"test_accuracy": (fit.predicted == trial.truth).mean()}])
        check("catak_masks", corpus, fresh, ["classifier", "mask"], ["train_f1", "test_accuracy"])

    @pytest.mark.parametrize("corpus", catak_tables.CORPORA)
    def test_the_smallest_population(self, corpus):
        """Its best masks are from generation 1, so one generation gives the committed row."""
        used = load_table(TABLES, f"catak_populations_{corpus}")[1]["settings"]
        fresh = catak.populations(at_hand(corpus), 1, used["sizes"][:1], used["runs"], 1)
        fresh, keys = fresh[fresh["mask"] == "best ever"], ["mask", "population"]
        check("catak_populations", corpus, fresh, keys, ["n_features", "test_accuracy"])

    def test_drift(self):
        fresh = settings.drift(at_hand("farm-ads"), 1, generations=5)
        check("search_drift", "farm-ads", fresh, ["reading", "generation"], ["offspring_share"])

    def test_learning(self):
        fresh = settings.learning(at_hand("farm-ads"), 1, runs=1, generations=0).tail(1)
        check("search_learning", "farm-ads", fresh, ["method"], ["test_f1"])

    @pytest.mark.parametrize("corpus", frontier_tables.CORPORA)
    def test_frontier(self, corpus):
        fresh = frontier.frontier(at_hand(corpus), 1, methods=["ExFCFS"], sizes=[20])
        check("frontier", corpus, fresh, ["method", "n_terms"], COMPARED)

    def test_against_all_features(self):
        fresh = frontier.against_all_features(at_hand("farm-ads"), 1, sizes=[100])
        check("frontier_all_features", "farm-ads", fresh, ["classifier", "n_terms"], COMPARED)
