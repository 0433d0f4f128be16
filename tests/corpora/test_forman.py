import zipfile

import pytest

from termsieve import load_corpus
from termsieve.corpora import CorpusUnavailableError, forman, is_at_hand

MADE_UP = """% A comment
@RELATION re0.wc

@ATTRIBUTE spade\tinteger
@ATTRIBUTE whisk\tinteger
@ATTRIBUTE class\t{kitchen,garden}

@DATA

{0 3,2 garden}
{1 2}
{0 1,1 1,2 garden}
"""


@pytest.fixture
def archive(tmp_path, monkeypatch):
    monkeypatch.setenv("TERMSIEVE_DATA", str(tmp_path))

    def write(members):
        with zipfile.ZipFile(forman.ARCHIVE.path, "w") as packed:
            for name, text in members.items():
                packed.writestr(name, text)

    return write


@pytest.mark.parametrize("place", ["", "19MclassTextWc/"])
def test_a_member_is_found_in_any_folder_and_an_omitted_class_is_the_first(archive, place):
    archive({f"{place}re0.wc.arff": MADE_UP})
    corpus = load_corpus("re0")
    assert corpus.counts.toarray().tolist() == [[3, 0], [0, 2], [1, 1]]
    assert corpus.labels.tolist() == ["garden", "kitchen", "garden"]
    assert corpus.categories.tolist() == ["garden", "kitchen"]
    assert corpus.terms.tolist() == ["spade", "whisk"]
    assert corpus.split.tolist() == ["train"] * 3


def test_a_corpus_that_the_archive_lacks_is_not_at_hand(archive):
    archive({"re0.wc.arff": MADE_UP})
    assert list(filter(is_at_hand, forman.NAMES)) == ["re0"]
    with pytest.raises(CorpusUnavailableError, match=r"holds no re1\.wc\.arff.*sourceforge"):
        load_corpus("re1")


@pytest.mark.parametrize("members", [{"iris.arff": ""}, {"re0.wc.arff": "<html>"}])
def test_another_archive_is_refused(archive, members):
    archive(members)
    with pytest.raises(ValueError, match=r"19MclassTextWc\.zip is damaged or is another file"):
        load_corpus("re0")


@pytest.mark.slow
def test_the_real_tr23():
    if not is_at_hand("tr23"):
        pytest.skip("needs Forman's collection")
    corpus = load_corpus("tr23")
    assert (corpus.counts.shape, len(corpus.categories)) == ((204, 5832), 6)
