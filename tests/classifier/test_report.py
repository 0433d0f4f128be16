import re
from html.parser import HTMLParser

import numpy as np
import pytest

from termsieve import TermClassifier, TermCounter
from termsieve.classifier import NO_TERMS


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


def written(model, folder):
    model.write_report(folder / "report.html")
    return (folder / "report.html").read_text(encoding="utf-8")


def test_the_tiles_the_text_and_the_table_quote_one_figure_and_one_cost(model, tmp_path):
    page, choice = written(model, tmp_path), model.findings_.choice
    f1, cost = f"{choice.f1:.1f}%", f"{choice.cost:.1f}"
    assert (
        choice.cost > 0
        and f"F1 is {f1}, {cost} points below" in Page(tmp_path / "report.html").text
    )
    assert (
        f"<b>{f1}</b>Macro F1 on held-out" in page and f"the model is {cost} points below" in page
    )
    assert re.search(f'class="chosen"><td>20</td><td>{f1}</td><td>[^<]*</td><td>-{cost}<', page)
    for baseline in (choice.pipeline_f1, choice.commonest_f1):
        assert f"<b>{baseline:.1f}%</b>for" in page and f"gets {baseline:.1f}%" in page


def test_all_that_is_folded_has_a_copy_for_print(model, tmp_path):
    page = written(model, tmp_path)
    folded = re.findall("</summary>(.*?)</details>", page, re.DOTALL)
    printed = re.findall('class="printed".*?</p>(.*?)</div>', page, re.DOTALL)
    assert len(folded) > 1 and folded == printed


def test_the_words_beside_a_mistake_are_in_the_model(model):
    mistakes = model.findings_.held_out.by_category["mistakes"].explode().dropna()
    words = [
        word for one in mistakes if one["because"][0] != "(" for word in one["because"].split(", ")
    ]
    assert words and NO_TERMS not in model.explain(words)["because"].tolist()


def test_a_warning_stands_above_the_figures_and_two_categories_can_be_screened(
    quick, planted, tmp_path
):
    with pytest.warns(UserWarning, match="near chance"):
        model = quick(5).fit(planted(spade=60)["text"], np.arange(60) % 2 == 0)
    page = written(model, tmp_path)
    assert page.index("near chance") < page.index('class="figures"')
    assert page.count("Screening for") == 2


def test_numbers_do_not_crowd_a_categorys_words_out(quick, tmp_path):
    numbers = " ".join(map(str, range(100, 120)))
    texts = [f"{numbers} {'prize' * (n % 2)} {n}" for n in range(20)] + [
        f"tea {n}" for n in range(20)
    ]
    model = quick(22).fit(texts, np.repeat(["spam", "ham"], 20))
    assert '<bdi class="term">prize</bdi>' in written(model, tmp_path)
