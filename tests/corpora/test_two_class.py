"""Çatak's corpora. The small files made here have the originals' formats, not their content."""

import bz2
import gzip
import io
import tarfile
import zipfile

import numpy as np
import pooch
import pytest

from termsieve import load_corpus
from termsieve.corpora import is_at_hand, two_class

FILES = {
    "farm-ads": "farm+ads.zip",
    "news20-binary": "news20.binary.bz2",
    "news20-rebuilt": "20news-bydate.tar.gz",
    "rcv1": "rcv1_train.binary.bz2",
    "rcv1-sample": "rcv1-sample.binary.bz2",
}
ADS = b"1 ad-cow barn\n-1 ad-loan barn\n" * 5
AD_VECTORS = b"1 1:1 2:1\n-1 2:1 3:1\n" * 5
NEWS = b"+1 1:0.6 47236:0.8\n-1 2:1\n" * 5


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    def refuse(*_, **__):
        raise ConnectionError

    monkeypatch.setattr(pooch.Pooch, "fetch", refuse)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("TERMSIEVE_DATA", str(tmp_path))
    return tmp_path


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(members):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return gzip.compress(buffer.getvalue(), mtime=0)


GROUPS = {"sci.med": 1, "comp.graphics": 1, "misc.forsale": 1, "rec.autos": -1, "talk.misc": -1}
POST_FILES = {
    f"20news-bydate-{part}/{group}/7": f"{part} {group.replace('.', '')} caf\xe9".encode("latin-1")
    for part in ("train", "test")
    for group in GROUPS
}
CONTENT = {
    "farm-ads": zipped({"farm-ads": ADS, "farm-ads-vect": AD_VECTORS}),
    "news20-binary": bz2.compress(NEWS),
    "news20-rebuilt": tarred(POST_FILES),
    "rcv1-sample": bz2.compress(NEWS),
}


def test_farm_ads_from_the_archive_or_from_its_member(folder, monkeypatch):
    monkeypatch.setattr(two_class, "FARM_ADS_WIDTH", 3)
    (folder / "farm+ads.zip").write_bytes(CONTENT["farm-ads"])
    corpus = load_corpus("farm-ads")
    assert corpus.counts.toarray().tolist() == [[1, 1, 0], [0, 1, 1]] * 5
    assert corpus.labels.tolist() == [1, -1] * 5
    assert corpus.terms.tolist() == ["ad-cow", "barn", "ad-loan"]
    assert corpus.split.tolist() == ["train"] * 9 + ["test"]

    (folder / "farm+ads.zip").unlink()
    (folder / "farm-ads-vect.gz").write_bytes(gzip.compress(AD_VECTORS))
    assert load_corpus("farm-ads").fingerprint == corpus.fingerprint
    assert load_corpus("farm-ads").terms is None
    (folder / "farm-ads-terms.txt.gz").write_bytes(gzip.compress(b"ad-cow\nbarn\nad-loan\n"))
    assert load_corpus("farm-ads").terms.tolist() == corpus.terms.tolist()


def test_rcv1_sample_keeps_its_order_and_the_published_width(folder):
    (folder / FILES["rcv1-sample"]).write_bytes(CONTENT["rcv1-sample"])
    corpus = load_corpus("rcv1-sample")
    assert corpus.counts.shape == (10, 47_236)
    assert corpus.counts[:2, [0, 1, 47235]].toarray().tolist() == [[0.6, 0, 0.8], [0, 1, 0]]
    assert corpus.labels.tolist() == [1, -1] * 5
    assert "stand-in" in corpus.source


@pytest.mark.parametrize("train_rows", [None, 20, 96])
def test_news20_binary_in_label_order_is_split_with_both_classes_in_each_part(folder, train_rows):
    rows = [f"{1 if row <= 50 else -1} {row}:1\n" for row in range(1, 101)]
    (folder / FILES["news20-binary"]).write_bytes(bz2.compress("".join(rows).encode()))
    corpus = load_corpus("news20-binary", train_rows=train_rows)
    assert corpus.counts.shape == (100, 1_355_191)
    assert corpus.train.labels.sum() == corpus.test.labels.sum() == 0
    row_in_file = corpus.counts.indices
    assert sorted(row_in_file) == list(range(100))
    assert np.array_equal(corpus.labels == 1, row_in_file < 50)
    assert (np.diff(row_in_file[corpus.labels == 1]) < 0).any()


def test_20newsgroups_has_its_groups_and_the_vocabulary_of_the_earlier_posts(folder):
    (folder / FILES["news20-rebuilt"]).write_bytes(CONTENT["news20-rebuilt"])
    corpus = load_corpus("20newsgroups", stemmer=None)
    assert corpus.train.labels.tolist() == corpus.test.labels.tolist() == sorted(GROUPS)
    assert {"train", "test", "café"} & set(corpus.terms) == {"train", "café"}
    posts = load_corpus("20newsgroups", as_text=True)
    assert (posts.counts, posts.test.texts[0]) == (None, "test compgraphics café")
    assert np.array_equal(posts.labels, corpus.labels)


def test_rcv1_is_its_training_file_then_its_test_file(folder):
    (folder / "rcv1_train.binary.bz2").write_bytes(bz2.compress(NEWS))
    (folder / "rcv1_test.binary.bz2").write_bytes(bz2.compress(b"-1 5:1\n" * 10))
    assert len(load_corpus("rcv1").test.labels) == 2
    corpus = load_corpus("rcv1", train_rows=10)
    assert corpus.train.labels.tolist() == [1, -1] * 5
    assert corpus.test.counts.indices.tolist() == [4] * 10
    assert corpus.counts.indices.dtype == np.int32


def test_news20_rebuilt_has_unit_rows_of_words_and_pairs(folder):
    path = folder / FILES["news20-rebuilt"]
    path.write_bytes(CONTENT["news20-rebuilt"])
    corpus = load_corpus("news20-rebuilt")
    assert corpus.counts.data == pytest.approx([5**-0.5] * 50)
    for group, label in GROUPS.items():
        column = corpus.terms.tolist().index(f"{group.replace('.', '')} café")
        assert corpus.labels[corpus.counts[:, [column]].nonzero()[0]].tolist() == [label] * 2
    assert "stand-in" in corpus.source
    path.write_bytes(tarred(dict(reversed(POST_FILES.items()))))
    assert load_corpus("news20-rebuilt").fingerprint == corpus.fingerprint


DAMAGE = {
    "empty": lambda content: b"",
    "a web page": lambda content: b"<html>Not found</html>",
    "cut short": lambda content: content[: len(content) // 2],
    "garbled": lambda content: content[:40] + b"\xff" * 12 + content[52:],
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize(
    ("name", "file", "content"),
    [
        *(pytest.param(name, FILES[name], CONTENT[name], id=name) for name in CONTENT),
        pytest.param(
            "farm-ads",
            "farm-ads-vect.gz",
            gzip.compress(b"".join(b"%d %d:1\n" % (at % 2, at) for at in range(1, 99))),
            id="member",
        ),
    ],
)
def test_a_damaged_file_is_named(folder, name, file, content, damage):
    (folder / file).write_bytes(DAMAGE[damage](content))
    with pytest.raises(ValueError, match="fetch it again") as caught:
        load_corpus(name)
    assert file in str(caught.value)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("rcv1-sample", bz2.compress(b"1 1:1\n1 2:1\n"), "two classes"),
        ("rcv1-sample", bz2.compress(b"1 47237:1\n-1 2:1\n"), "is another file"),
        ("rcv1-sample", bz2.compress(b"1 0:1\n-1 2:1\n"), "is another file"),
        ("farm-ads", zipped({"iris.data": b""}), "not the Farm Ads archive"),
        ("news20-rebuilt", tarred({}), "fetch it again"),
    ],
    ids=["one class", "too wide", "from zero", "other members", "no posts"],
)
def test_a_file_of_another_corpus_is_refused(folder, name, content, message):
    (folder / FILES[name]).write_bytes(content)
    with pytest.raises(ValueError, match=message):
        load_corpus(name)


@pytest.mark.parametrize("train_rows", [0, 10, -1, 0.9, 4.5])
def test_both_parts_of_the_split_need_whole_rows(folder, train_rows):
    (folder / FILES["rcv1-sample"]).write_bytes(CONTENT["rcv1-sample"])
    with pytest.raises(ValueError, match=r"train_rows must be .*from 1 to 9"):
        load_corpus("rcv1-sample", train_rows=train_rows)


def test_reuters_binary_needs_no_file(folder):
    corpus, whole = load_corpus("reuters-binary"), load_corpus("reuters")
    acq = whole.membership[:, whole.categories.tolist().index("acq")]
    expected = (whole.counts[acq] > 0).sum(axis=0)
    assert np.array_equal(corpus.counts[corpus.labels == 1].sum(axis=0), expected)
    assert len(corpus.train.labels) == len(acq) * 9 // 10
    assert set(corpus.test.labels) == {-1, 1}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "shape", "positive"),
    [("farm-ads", (4143, 54_877), 2210 / 4143), ("rcv1-sample", (24_116, 47_236), 0.505)],
)
def test_the_real_files(name, shape, positive):
    if not is_at_hand(name):
        pytest.skip(f"{name} is not in TERMSIEVE_DATA")
    corpus = load_corpus(name)
    assert corpus.counts.shape == shape
    assert np.mean(corpus.labels == 1) == pytest.approx(positive, abs=0.001)


@pytest.mark.slow
def test_the_real_posts():
    if not is_at_hand("20newsgroups"):
        pytest.skip("20newsgroups is not in TERMSIEVE_DATA")
    posts = load_corpus("20newsgroups", as_text=True)
    assert (len(posts.train.y), len(posts.test.y), len(posts.categories)) == (11_314, 7532, 20)
