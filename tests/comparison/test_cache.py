"""What is computed again, and what is not."""

import importlib
import os
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.feature_selection import SelectKBest
from sklearn.metrics import make_scorer
from sklearn.naive_bayes import MultinomialNB

import termsieve
from termsieve import TermCounter
from termsieve.comparison import ComparisonError, Protocol, identity
from termsieve.comparison.cache import run_cells
from termsieve.comparison.identity import key_of

pytestmark = pytest.mark.usefixtures("own_cache")
TIMINGS = ["seconds", "training_seconds"]


def note(word):
    with Path("log").open("a") as log:
        print(word, file=log)


def computed():
    """What has run since the last call."""
    Path("log").touch()
    words = Path("log").read_text().split()
    Path("log").unlink()
    return sorted(set(words))


def first(c):
    note("first")
    return c.A


def second(c):
    note("second")
    return c.A - c.B


class Noting(MultinomialNB):
    def fit(self, X, y):
        note(f"fit{X.shape[1]}")
        return super().fit(X, y)


@pytest.fixture
def compare(texts):
    return partial(termsieve.compare, texts, sizes=[3], classifiers=Noting(), folds=2, n_jobs=1)


def test_only_new_cases_are_computed(compare):
    before = compare([first])
    assert computed() == ["first", "fit3"]
    pd.testing.assert_frame_equal(compare([first]).scores, before.scores)
    assert computed() == []
    compare([first, second])
    assert computed() == ["fit3", "second"]
    compare([first], sizes=[3, 4])
    assert computed() == ["first", "fit4"]
    compare({"renamed": first}, classifiers=Noting(alpha=2))
    assert computed() == ["fit3"]


@pytest.mark.parametrize(
    "change",
    [
        {"seed": 1},
        {"folds": 3},
        {"counter": TermCounter(min_df=2)},
        {"protocol": Protocol(tfidf={})},
        {"cache": False},
    ],
)
def test_another_setting_is_computed_anew(compare, change):
    compare([first])
    computed()
    compare([first], **change)
    assert computed() == ["first", "fit3"]


def test_other_labels_or_texts_are_computed_anew(compare, texts):
    X, y = texts
    for corpus in ((X, y), (X, y[::-1]), (X[::-1], y)):
        termsieve.compare(corpus, [first], **compare.keywords)
        assert "first" in computed()


def defined(source):
    """As in a notebook, whose cells have no file."""
    namespace = {"__name__": "__main__"}
    exec(source, namespace)
    return namespace["score"]


@pytest.mark.parametrize(
    "source",
    [
        "def score(c): return c.A * {}",
        "P = {}\ndef score(c): return c.A * P",
        "def score(c, p={}): return c.A * p",
        "def helper(): return {}\ndef score(c): return [helper() for _ in c.A]",
        "def make(p): return lambda c: c.A * p\nscore = make({})",
        "import functools\n@functools.cache\ndef h(): return {}\ndef score(c): return c.A * h()",
        "import functools\nscore = functools.partial(lambda p, c: c.A * p, {})",
        "import numpy as np\nW = np.arange(3) * {}\ndef score(c): return c.A * W[1]",
        "import numpy as np\nh = np.vectorize(lambda a: a * {})\ndef score(c): return h(c.A)",
        "class S:\n p = {}\n def __call__(self, c): return c.A * self.p\nscore = S()",
        "class S:\n @staticmethod\n def p(): return {}\ndef score(c): return c.A * S.p()",
        "T = dict(p=lambda: {})\ndef score(c): return c.A * T['p']()",
    ],
)
def test_any_edit_that_a_score_reaches_changes_its_key(source):
    old, same, new = (key_of(defined(source.format(n))) for n in (2, 2, 3))
    assert old == same != new


def test_a_function_inside_an_object_of_scikit_learn_is_read_too():
    for wrap in (SelectKBest, make_scorer):
        old, new = (wrap(defined(f"def score(X, y): return {n}")) for n in (2, 3))
        assert key_of(old) != key_of(new)


def test_comments_and_docstrings_change_no_key():
    plain = defined("def score(c):\n 'Old.'\n return c.A")
    assert key_of(plain) == key_of(defined("\n\ndef score(c):\n 'New.'\n # why\n return c.A"))


def test_an_edit_of_the_library_or_an_upgrade_is_computed_anew(compare, monkeypatch):
    compare([first])
    computed()
    monkeypatch.setattr("termsieve.filters.scoring.Maximum.result", lambda self: -self._best)
    compare([first])
    assert computed() == ["first", "fit3"]
    upgraded = identity.package_versions() | {"scipy": "99"}
    monkeypatch.setattr(identity, "package_versions", lambda: upgraded)
    compare([first])
    assert computed() == ["first", "fit3"]


def test_a_method_that_fails_is_named_and_the_rest_is_kept(compare):
    with pytest.raises(ComparisonError, match=r"'mine' failed on corpus 1: ZeroDiv") as caught:
        compare({"mine": lambda c: 1 / 0, "first": first})
    assert caught.value.result.scores["method"].tolist() == ["first", "first"]
    computed()
    compare([first])
    assert computed() == []


def test_a_classifier_that_fails_is_named(compare):
    with pytest.raises(ComparisonError, match="classifier 'bad' failed") as caught:
        compare([first], classifiers={"bad": MultinomialNB(alpha=-1), "good": "nb"})
    assert set(caught.value.result.scores["classifier"]) == {"good"}


def test_a_damaged_entry_is_computed_again(compare, own_cache):
    before = compare([first]).scores
    for length, path in enumerate(own_cache.glob("*/*")):
        path.write_bytes(path.read_bytes()[: 20 * length])
    after = compare([first]).scores
    pd.testing.assert_frame_equal(after.drop(columns=TIMINGS), before.drop(columns=TIMINGS))


def test_a_cache_that_cannot_be_written_costs_a_warning_and_no_result(compare, own_cache):
    own_cache.write_text("a file, where the folder should be")
    with pytest.warns(UserWarning, match="not cached"):
        assert len(compare([first]).scores) == 2


def scaled(data, factor):
    note(factor)
    return int(data.sum()) * factor


def test_cells_are_kept_one_by_one():
    run = partial(run_cells, scaled, np.arange(3), n_jobs=1)
    with pytest.raises(TypeError):
        run([{"factor": 2}, {"factor": None}])
    computed()
    assert run([{"factor": 3}, {"factor": 2}, {"factor": 3}]) == [9, 6, 9]
    assert computed() == ["3"]


KILLED_AT_ITS_SECOND_METHOD = """
import os, signal
from termsieve import compare

def first(c):
    print("first", flush=True)
    return c.A

def second(c):
    if os.getenv("KILL"):
        os.kill(os.getpid(), signal.SIGKILL)
    return c.B

corpus = (["oil gas", "corn wheat", "oil", "corn"], list("abab"))
print(len(compare(corpus, [first, second], [1], "nb", test=corpus, n_jobs=1).scores))
"""


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL")
def test_a_killed_comparison_resumes_in_another_process():
    run = partial(subprocess.run, [sys.executable, "-c", KILLED_AT_ITS_SECOND_METHOD], text=True)
    killed = run(capture_output=True, env=os.environ | {"KILL": "1"})
    assert (killed.returncode, set(killed.stdout.split())) == (-signal.SIGKILL, {"first"})
    assert run(capture_output=True).stdout == "2\n"


@pytest.mark.slow
def test_workers_and_dask_give_the_numbers_of_one_process(compare):
    from distributed import Client

    def numbers(n_jobs):
        methods = ["greedy", "l1", "ig", defined("def score(c): return c.A - c.B")]
        result = compare(
            methods, sizes=[3, 9], classifiers=["svm", "nb"], n_jobs=n_jobs, cache=False
        )
        return result.scores.drop(columns=TIMINGS)

    alone = numbers(1)
    pd.testing.assert_frame_equal(numbers(2), alone, check_exact=True)
    threads = {"processes": False, "n_workers": 1, "threads_per_worker": 4}
    with Client(dashboard_address=None, **threads), joblib.parallel_config(backend="dask"):
        pd.testing.assert_frame_equal(numbers(-1), alone, check_exact=True)


@pytest.mark.slow
def test_a_reloaded_module_reaches_workers_that_live_on(compare, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    chosen = []
    for formula in ("c.A", "-1 * c.A"):
        Path("my_scores.py").write_text(f"def score(c): return {formula}")
        module = importlib.reload(importlib.import_module("my_scores"))
        result = compare([module.score], classifiers="nb", n_jobs=2)
        chosen.append(set(result.selected("score", 3)))
    assert not chosen[0] & chosen[1]
