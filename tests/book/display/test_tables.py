import numpy as np
import pandas as pd

from termsieve.book.display.tables import markdown, to_html, top_terms
from termsieve.comparison import flat, to_latex

SCORES = pd.DataFrame({"CHI": [61.5, 70.0], "IG": [62.25, np.nan]}, pd.Index([20, 60], name="size"))
BOLD = SCORES.eq(SCORES.max(axis=1), axis=0)


def rows(latex):
    return [line.removesuffix(r" \\") for line in latex.splitlines() if line.endswith(r"\\")]


def test_flat_joins_header_rows_and_keeps_an_index_that_means_something():
    header = pd.MultiIndex.from_tuples([("CHI", "ours"), ("size", "")])
    assert list(flat(pd.DataFrame([[1, 2]], columns=header))) == ["CHI ours", "size"]
    assert list(flat(SCORES)) == ["size", "CHI", "IG"]
    assert flat(pd.DataFrame({"n": [1]}, index=["oil"])).to_numpy().tolist() == [["oil", 1]]


def test_latex_shows_each_column_with_the_decimals_that_it_needs():
    latex = to_latex(SCORES)
    assert rows(latex) == ["size & CHI & IG", "20 & 61.5 & 62.25", "60 & 70.0 & "]
    assert latex.startswith("\\begin{tabular}{rrr}\n\\toprule")


def test_latex_sets_the_marked_cells_in_bold():
    expected = [r"20 & 61.5 & \bfseries 62.25", r"60 & \bfseries 70.0 & "]
    assert rows(to_latex(SCORES, BOLD))[1:] == expected


def test_latex_escapes_cells_headers_and_the_index():
    frame = pd.DataFrame({"F1_%": ["R&D #1 {$}", "~^\\"]}, pd.Index(["a_b", "c"], name="term_id"))
    assert rows(to_latex(frame)) == [
        r"term\_id & F1\_\%",
        r"a\_b & R\&D \#1 \{\$\}",
        r"c & \textasciitilde \textasciicircum \textbackslash ",
    ]


def test_markdown_has_bold_without_css_and_the_same_text_for_nbval():
    table = markdown(SCORES, BOLD)
    assert repr(table) == table._repr_markdown_()
    assert repr(table).splitlines() == [
        "| size | CHI | IG |",
        "| --- | --- | --- |",
        "| 20 | 61.50 | **62.25** |",
        "| 60 | **70.00** |  |",
    ]


def test_a_bar_in_a_markdown_cell_does_not_start_a_column():
    table = markdown(pd.DataFrame({"labels": ["grain|wheat"], "n": [3]}))
    assert repr(table).splitlines()[-1] == r"| grain\|wheat | 3 |"


def test_top_terms_puts_the_first_of_equal_terms_first():
    table = top_terms({"DF": np.array([1, 3, 3, 2])}, np.array(list("abcd")), n=3)
    assert table["DF"].to_dict() == {1: "b", 2: "c", 3: "d"}


def test_signs_that_latex_or_markdown_would_act_on_stay_text():
    frame = pd.DataFrame({"a|b": ["[x] < $1\ny"], "p": [1e-5]})
    assert repr(markdown(frame[["a|b"]])).splitlines()[::2] == [r"| a\|b |", r"| [x] < \$1 y |"]
    assert rows(to_latex(frame.replace("\n", " ", regex=True))) == [
        r"a\textbar b & p",
        r"{[}x] \textless  \$1 y & 0.00001",
    ]


def test_a_value_stays_on_one_line_and_prose_may_wrap():
    prose = "a sentence that is too long to be a value"
    frame = pd.DataFrame({"F1": ["0.9 ± 0.1"], "corpus": ["farm-ads"], "note": [prose]})
    nowrap = 'style="white-space: nowrap"'
    html = to_html(frame)
    assert f"<td {nowrap}>0.9 ± 0.1<" in html and f"<td {nowrap}>farm-ads<" in html
    assert f"<td>{prose}<" in html
    row = markdown(frame)._repr_markdown_().splitlines()[-1]
    assert row == f"| 0.9\xa0±\xa00.1 | <span {nowrap}>farm-ads</span> | {prose} |"


def test_a_header_over_several_columns_is_ruled():
    columns = pd.MultiIndex.from_product([["reuters", "ohsumed"], ["ours", "paper"]])
    assert to_html(pd.DataFrame([range(4)], columns=columns)).count("border-bottom") == 2
