"""Recompute a few cells of each committed table with the notebooks' own functions."""

from functools import cache

import numpy as np
import pytest

from termsieve import load_corpus
from termsieve._places import BUNDLE
from termsieve.book.nam import ablation, nam_tables
from termsieve.book.nam.readings import CORPORA, PROTOCOL
from termsieve.book.store import load_table
from termsieve.corpora import is_at_hand
from termsieve.measures import dimension_reduction_rate

TABLES = BUNDLE / "outputs" / "tables"
PREFIXES = {"as written": "nam", "reconstruction": "nam_reconstruction"}


@cache
def at_hand(name):
    if not is_at_hand(name):
        pytest.skip(f"{name} is not at hand")
    return load_corpus(name)


def check(name, corpus, fresh):
    """Every fresh row must be in the committed table, with the same values."""
    stored, record = load_table(TABLES, f"{name}_{corpus}")
    assert record["data_sha256"] == at_hand(corpus).fingerprint
    values = list(fresh.select_dtypes("number").columns.difference(["n_terms"]))
    expected = fresh.drop(columns=values).merge(stored, how="left")
    assert len(fresh)
    np.testing.assert_allclose(fresh[values], expected[values], atol=1e-5)


@pytest.mark.slow
@pytest.mark.parametrize("reading", PREFIXES)
@pytest.mark.parametrize("corpus", CORPORA)
def test_tables_5_to_8(notebook, corpus, reading):
    names = notebook(7)
    names["protocol"] = PROTOCOL
    fresh = names["f1_by_size"](at_hand(corpus), 1, reading, sizes=[60])
    check(f"{PREFIXES[reading]}_f1", corpus, fresh)


@pytest.mark.slow
@pytest.mark.parametrize("reading", PREFIXES)
def test_categories_and_table_9(notebook, reading):
    for kind, study in (("categories", "f1_by_category"), ("overlap", "contests")):
        fresh = notebook(9)[study](at_hand("ohsumed"), 1, reading)
        check(f"{PREFIXES[reading]}_{kind}", "ohsumed", fresh)


@pytest.mark.slow
def test_ohsumeds_other_tables(notebook):
    ohsumed, names = at_hand("ohsumed"), notebook(8)
    check("nam_corpus", "ohsumed", nam_tables.corpus_table(ohsumed))
    check("nam_places", "ohsumed", ablation.places(ohsumed))
    check("nam_mdl", "ohsumed", names["shared_terms"](ohsumed))
    names["SIZES"] = [60]
    check("nam_thinned", "ohsumed", names["with_smaller_test_set"](ohsumed, 1))


@pytest.mark.slow
def test_the_ablation(notebook, monkeypatch):
    names = notebook(10)
    check("nam_merges", "ohsumed", names["both_merges"](at_hand("ohsumed"), 1, [20]))
    check("nam_factors", "ohsumed", names["one_factor_at_a_time"](at_hand("ohsumed"), 1, [20]))
    check("nam_separations", "ohsumed", names["other_separations"](at_hand("ohsumed"), 1, [20], 1))
    change = ("stop list", "SMART stop list")
    monkeypatch.setattr(ablation, "SINGLE_CHANGES", {change: ablation.SINGLE_CHANGES[change]})
    check("nam_choices", "reuters", names["one_choice_at_a_time"](at_hand("reuters"), 1, [20]))
    monkeypatch.setattr(ablation, "COMBINATIONS", ablation.COMBINATIONS[-1:])
    check("nam_combinations", "reuters", names["all_combinations"](at_hand("reuters"), 1, [200]))


@pytest.mark.parametrize("prefix", PREFIXES.values())
@pytest.mark.parametrize("corpus", CORPORA)
def test_the_rates_follow_from_the_f1_table(corpus, prefix):
    keys = ["method", "measure", "other"]
    groups = load_table(TABLES, f"{prefix}_f1_{corpus}")[0].groupby(keys)
    rates = groups.apply(lambda rows: dimension_reduction_rate(rows["n_terms"], rows["percent"]))
    stored = load_table(TABLES, f"{prefix}_rates_{corpus}")[0].set_index(keys)["percent"]
    np.testing.assert_allclose(rates, stored[rates.index], atol=1e-3)
