import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from termsieve import TermCounter

THINGS = ["old", "new", "heavy", "clean", "lost", "cheap"]
TEXTS = [
    f"{thing} {rest}"
    for rest in ("credit cards, e-mail", "universities £ 87121")
    for thing in THINGS
]
LABELS = ["bank"] * 6 + ["school"] * 6
PAIRS = TermCounter(stop_words=None, symbols=True, ngram_range=(1, 2))


def left_out(quick, ban, counter=None):
    return set(quick(2, ban=ban, counter=counter).fit(TEXTS, LABELS).findings_.banned["term"])


def test_stop_words_numbers_and_signs_are_candidates_unless_the_counter_drops_them(quick):
    texts = [f"{thing} {end}" for end in ("not", "401", "410", "£") for thing in THINGS]
    y = np.repeat([*"abcd"], 6)
    assert set(quick(4).fit(texts, y).terms_) == {"not", "401", "410", "£"}
    with pytest.warns(UserWarning):
        model = quick(6, counter=TermCounter()).fit(texts, y)
    assert set(model.findings_.terms["readable"]) == set(THINGS)


@pytest.mark.parametrize(
    ("ban", "terms"),
    [
        (["CARD"], {"card"}),
        ("University, £", {"univers", "£"}),
        (["univers"], {"univers"}),
        (["e-mail"], {"e", "mail"}),
        ([",", "87121"], {",", "87121"}),
    ],
)
def test_a_ban_takes_words_as_typed(quick, ban, terms):
    assert left_out(quick, ban) == terms


def test_a_phrase_does_not_ban_its_words_but_a_word_bans_its_phrases(quick):
    assert left_out(quick, ["Credit  Card"], PAIRS) == {"credit card"}
    assert left_out(quick, ["cards"], PAIRS) == {"card", "credit card", "card ,"}
    assert left_out(quick, ["cards"], clone(PAIRS).set_params(ngram_range=(2, 2))) == {
        "credit card",
        "card ,",
    }
    for phrase, counter in [("credit cards", None), ("the cards", TermCounter())]:
        with pytest.warns(UserWarning, match=f"Nothing to ban: '{phrase}'"):
            assert left_out(quick, [phrase], counter) == set()


@pytest.mark.parametrize("counter", [None, PAIRS])
def test_every_term_that_is_shown_can_be_pasted_back(quick, one_label, counter):
    texts, y = [text[:200] for text in one_label[0]], one_label[1]
    shown = quick(25, counter=counter).fit(texts, y).findings_.terms
    model = quick(25, counter=counter, ban=shown["readable"]).fit(texts, y)
    assert not set(model.terms_) & set(shown["term"])
    model = quick(25, method="df", counter=counter, require=shown["readable"]).fit(texts, y)
    assert set(model.terms_) == set(shown["term"])


def test_a_required_term_counts_towards_k_in_every_fold_whatever_its_frequency(quick):
    model = quick(2, counter=TermCounter(min_df=3), require=["Cleaning"]).fit(TEXTS, LABELS)
    assert model.terms_[0] == "clean" and model.findings_.terms["required"].tolist() == [
        True,
        False,
    ]
    with pytest.warns(UserWarning, match="near chance"):
        quick(2, require=["old", "new"]).fit(TEXTS, LABELS)


def test_the_columns_of_counts_go_by_their_names(quick):
    counts = pd.DataFrame(np.random.default_rng(0).poisson(1, (40, 3)), columns=["A b", "A", "c"])
    model = quick(2, ban=["A"], require=["c"]).fit(counts, counts["A b"] > 0)
    assert model.terms_.tolist() == ["c", "A b"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"require": ["zebra"]}, "'zebra' is no term"),
        ({"require": ["credit cards"]}, "not phrases of 2 words"),
        ({"require": ["card"], "ban": ["cards"]}, "both banned and required"),
        ({"require": THINGS}, "6 terms are required, but the model may keep 2"),
    ],
)
def test_what_cannot_be_required_is_refused(quick, options, message):
    with pytest.raises(ValueError, match=message):
        quick(2, **options).fit(TEXTS, LABELS)
