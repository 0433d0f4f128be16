from html.parser import HTMLParser

import numpy as np
import pytest
from scipy import sparse

from termsieve import TermCounter, load_corpus
from termsieve.classifier import TermClassifier
from termsieve.classifier.suspects import (
    suspects_in_groups,
    suspects_in_text,
    without_addresses,
)
from termsieve.corpora import is_at_hand


def suspects(texts):
    counter = TermCounter(stemmer=None)
    places = suspects_in_text(texts, counter.fit_transform(texts), counter)
    return {term: place for term, place in zip(counter.vocabulary_, places, strict=True) if place}


@pytest.mark.parametrize(
    "address",
    [
        "ann.lee@cs.example.edu",
        "ann@example.org (Ann Lee)",
        "Ann Q. Lée <ann@example.org>",
        '"Lee, Ann" <ann@example.org>',
        "@ann_lee",
        "https://example.org/ann?page=2",
        "news.example.com",
    ],
)
def test_addresses_go_with_their_names(address):
    assert without_addresses([f"ask {address} today"])[0].split() == ["ask", "today"]


def test_a_term_is_suspect_if_most_of_its_documents_hold_it_only_there():
    texts = [f"oil {n} from ann@host.org\n{'> ' * (n % 2)}Best oil, Acme" for n in range(5)]
    in_addresses = dict.fromkeys(["host", "org"], "addresses")
    in_lines = dict.fromkeys(["best", "acme"], "repeated lines")
    assert suspects([*texts, *(f"ann {n}" for n in range(5))]) == in_addresses | in_lines
    assert suspects(texts[:4]) == in_addresses | {"ann": "addresses"}


def test_copies_of_a_text_are_no_repeated_lines():
    assert suspects(["oil\nprice"] * 9) == {}


def test_a_term_of_few_groups_is_suspect_unless_its_category_has_few():
    group_of = np.arange(120) // 10
    members = np.c_[group_of < 10, group_of >= 10]
    holders = [group_of == 3, group_of < 10, group_of >= 10, np.arange(120) < 4]
    found = suspects_in_groups(sparse.csr_array(np.transpose(holders) * 1), members, group_of)
    assert found.tolist() == [True, False, False, False]


def test_they_can_be_left_out_and_their_names_are_not_saved(planted, tmp_path):
    table = planted(spade=8, whisk=8)
    table["text"] += np.where(table["label"] == "SPADE", "\nann@soil.org", "\nSent by Acme")
    model = TermClassifier(6, method="ig", sizes=[6], folds=2).fit(table)
    assert set(model.findings_.terms.query("suspect != ''")["term"]) >= {"ann", "acm"}
    model.set_params(drop_suspects=True).fit(table).save(tmp_path / "model.json")
    assert set(model.terms_[:2]) == {"spade", "whisk"}
    assert set(model.findings_.dropped["term"]) == {"ann", "soil", "org", "sent", "acm"}
    assert "soil" not in (tmp_path / "model.json").read_text()


@pytest.mark.slow
@pytest.mark.skipif(not is_at_hand("20newsgroups"), reason="needs 20 Newsgroups")
def test_the_senders_of_20_newsgroups_are_caught():
    found = suspects(load_corpus("20newsgroups", as_text=True).train.texts)
    assert {"geb", "sandvik", "pitt", "gordon", "livesey", "serdar"} <= found.keys()
    assert not {"god", "hockey", "windows", "encryption", "bike", "space"} & found.keys()


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.text = set(), [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data


def test_the_page_stands_alone_and_keeps_users_text_as_text(planted, tmp_path):
    term, label, name = "<img/src=x/onerror=a()>", '"><script>{{7*7}}', "</title><iframe>\udcff"
    table = planted(**{term: 8, "whisk": 8}).replace({term.upper(): label})
    table.loc[0] = ["whisk <video>", label]
    counter = TermCounter(token_pattern=r"\S+", stemmer=None)
    model = TermClassifier(2, method="ig", counter=counter, sizes=[1], folds=2).fit(table)
    test = model.assess(["whisk", "other"], ["WHISK", "<object>"])
    model.write_report(tmp_path / "report.html", name, test)
    page = Page(tmp_path / "report.html")
    assert not page.tags & {"img", "script", "iframe", "video", "object", "link"}
    assert all(value.startswith("#") for key, value in page.attributes if key in ("href", "src"))
    for text in (term, label, name[:-1], "whisk <video>", "<object>"):
        assert text in page.text
    assert f"{model.findings_.choice.f1:.1f}%" in page.text
