import gzip
import io
import tarfile

import pytest

from termsieve import load_corpus
from termsieve.book import published
from termsieve.corpora import is_at_hand, texts

MADE_UP = {
    "test/C04/0000001": "Tumors and unseen lesions",
    "training/C04/0000007": "Infected tumors, tumor",
    "training/C01/0000007": "Infected tumors, tumor",
    "training/C02/0000007": "Infected tumors, tumor",
    "training/C01/0000003": "M\xe9ni\xe8re infection",
    "training/C02/0000005": "Outside ten categories",
    "training/C01/.DS_Store": "clutter",
    "README": "clutter",
}


def packed(files):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(f"ohsumed-first-20000-docs/{name}")
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode("latin-1")))
    return gzip.compress(buffer.getvalue(), compresslevel=0, mtime=0)


@pytest.fixture
def archive(tmp_path, monkeypatch):
    monkeypatch.setenv("TERMSIEVE_DATA", str(tmp_path))
    return texts.OHSUMED.path


def test_an_abstract_in_several_folders_is_one_document(archive):
    archive.write_bytes(packed(MADE_UP))
    corpus = load_corpus("ohsumed")
    assert corpus.categories.tolist() == ["C01", "C04"]
    assert corpus.labels.tolist() == [[1, 0], [1, 1], [0, 1]]
    assert corpus.split.tolist() == ["train", "train", "test"]
    assert corpus.terms.tolist() == ["infect", "ménièr", "tumor"]
    assert corpus.counts.toarray().tolist() == [[1, 1, 0], [1, 0, 2], [0, 0, 1]]


def test_ohsumed_23_keeps_the_other_categories(archive):
    archive.write_bytes(packed(MADE_UP))
    corpus = load_corpus("ohsumed-23")
    assert corpus.categories.tolist() == ["C01", "C02", "C04"]
    assert corpus.labels.tolist() == [[1, 0, 0], [0, 1, 0], [1, 1, 1], [0, 0, 1]]
    assert load_corpus("ohsumed-23", as_text=True).X[1] == "Outside ten categories"


def test_stop_words_and_stemming_are_choices(archive):
    archive.write_bytes(packed(MADE_UP))
    corpus = load_corpus("ohsumed", stop_words=["infected"], stemmer=None)
    assert corpus.terms.tolist() == ["infection", "ménière", "tumor", "tumors"]


BAD = {
    "a web page": (b"<html>Moved</html>", "is damaged"),
    "empty": (b"", "is damaged"),
    "cut short": (packed(MADE_UP)[:2000], "is damaged"),
    "one letter changed": (packed(MADE_UP).replace(b"unseen", b"unseem"), "is damaged"),
    "another archive": (packed({"posts/1": "x"}), "is damaged.*holds no training/ or test/"),
}


@pytest.mark.parametrize("kind", BAD)
def test_a_bad_archive_is_named_with_its_address(archive, kind):
    content, cause = BAD[kind]
    archive.write_bytes(content)
    with pytest.raises(ValueError, match=f"{archive.name} {cause}.*{texts.OHSUMED.url}"):
        load_corpus("ohsumed")


@pytest.mark.slow
@pytest.mark.skipif(not is_at_hand("ohsumed"), reason="needs Ohsumed")
def test_category_sizes_are_those_of_table_3_but_for_the_test_documents_of_c23():
    corpus = load_corpus("ohsumed", stemmer=None)
    paper = published("nam2015_corpora").query("corpus == 'ohsumed'").set_index("category")
    train, test = (
        dict(zip(corpus.categories, part.membership.sum(axis=0), strict=True))
        for part in (corpus.train, corpus.test)
    )
    assert train == paper["train_docs"].to_dict()
    assert test == paper["test_docs"].to_dict() | {"C23": 2153}
    assert corpus.train.counts.sum(axis=0).min() >= 1
