import pytest

from termsieve.book import reader


@pytest.fixture
def table(tmp_path):
    (tmp_path / "tools.csv").write_text(
        "body,label\nspade,a\nrake,a|c\nwhisk,b\npan,b\nsaw,d\ncup,\n"
    )
    return tmp_path / "tools.csv"


def test_messages_name_the_notebooks_parameters(table):
    with pytest.raises(ValueError, match="text_column"):
        reader.read_corpus(table, 1)


@pytest.mark.filterwarnings("ignore:These categories")
def test_small_categories_go_with_the_documents_that_had_only_those(table):
    corpus = reader.read_corpus(table, 2, text="body", keep_unlabelled="true")
    assert corpus.categories.tolist() == ["a", "b"]
    assert corpus.X.tolist() == ["spade", "rake", "whisk", "pan", "cup"]
    assert corpus.y.sum(axis=1).tolist() == [1, 1, 1, 1, 0]


def test_lists_may_come_as_text():
    selectors = reader.selectors_of("[greedy, CHI]", "max")
    assert list(selectors) == ["Greedy", "CHI"] and selectors["CHI"].merge == "max"
    assert reader.sizes_of("[20, 5]") == [5, 20]
