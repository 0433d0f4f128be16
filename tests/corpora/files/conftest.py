import pytest

from termsieve.corpora.files import CorpusFile, read_documents


@pytest.fixture
def read(tmp_path):
    def read(content, name="corpus.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_documents(CorpusFile(path, **options))

    return read
