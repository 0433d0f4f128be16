from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pooch
import pytest

from termsieve import load_corpus
from termsieve.corpora import CorpusUnavailableError
from termsieve.corpora.download import data_folder, fetch

CONTENT = b"1 1:1\n" * 1000


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("TERMSIEVE_DATA", str(tmp_path / "corpora"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return tmp_path / "corpora"


@pytest.fixture
def server():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.path)
            self.send_response(404 if self.path == "/gone" else 200)
            self.send_header("Content-Length", str(len(CONTENT)))
            self.end_headers()
            self.wfile.write(CONTENT[:100] if self.path == "/cut" else CONTENT)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.url = [], f"http://127.0.0.1:{server.server_port}"
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_file_is_downloaded_once(server, folder):
    paths = [fetch("a.svm", f"{server.url}/whole") for _ in range(2)]
    assert paths == [folder / "a.svm"] * 2
    assert paths[0].read_bytes() == CONTENT
    assert server.asked == ["/whole"]


def test_a_file_that_is_there_is_used_as_it_is(server, folder):
    folder.mkdir()
    (folder / "a.svm").write_text("mine")
    assert fetch("a.svm", f"{server.url}/whole").read_text() == "mine"
    assert server.asked == []


@pytest.mark.parametrize("page", ["gone", "cut"])
def test_a_failed_download_leaves_no_file_and_says_where_to_put_one(server, folder, page):
    with pytest.raises(CorpusUnavailableError) as raised:
        fetch("a.svm", f"{server.url}/{page}")
    for part in ("download failed", f"{server.url}/{page}", folder / "a.svm", "TERMSIEVE_DATA"):
        assert str(part) in str(raised.value)
    assert list(folder.iterdir()) == []


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("ohsumed", "Get it from http.*ohsumed-first-20000-docs.tar.gz"),
        ("farm-ads", r"Get it from http.*farm\+ads.zip"),
        ("news20-binary", "Get it from http.*news20.binary.bz2"),
        ("news20-rebuilt", "Get it from http.*20news-bydate.tar.gz"),
        ("rcv1", "Get it from http.*rcv1_train.binary.bz2"),
        ("rcv1-sample", "no address serves it"),
    ],
)
def test_offline_a_missing_corpus_names_its_file(monkeypatch, name, cause):
    def offline(*args, **options):
        raise ConnectionError

    monkeypatch.setattr(pooch, "retrieve", offline)
    with pytest.raises(CorpusUnavailableError, match=f"is missing.*{cause}.*TERMSIEVE_DATA"):
        load_corpus(name)


def test_an_empty_variable_means_the_users_cache(monkeypatch):
    monkeypatch.setenv("TERMSIEVE_DATA", "")
    assert data_folder() == pooch.os_cache("termsieve")
