import pytest

from termsieve.corpora.files import CorpusFile, read_documents


def read(root, files, **options):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)
    return read_documents(CorpusFile(root, **options))


def test_a_document_in_two_folders_has_two_labels_but_a_shared_name_is_not_enough(tmp_path):
    files = {"NA/1": b"same\n", "oil/1": b"same\r\n", "NA/2": b"one", "oil/2": b"other"}
    clutter = {"oil/.DS_Store": b"\xff", "oil/Thumbs.db": b"\xff", "README": b"", ".git/x": b""}
    documents = read(tmp_path, files | clutter)
    assert documents.X.tolist() == ["same\n", "one", "other"]
    assert documents.categories.tolist() == ["NA", "oil"]
    assert documents.y.tolist() == [[1, 1], [1, 0], [0, 1]]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"one.txt": b"x"}, "holds no folders"),
        ({"train/oil/1": b"x", "test/oil/1": b"x"}, "If 'oil' is a category, read .*test"),
        ({"a/1": b"x", "b/2": b"caf\xe9"}, "2 is not utf-8 text"),
        ({"a/.keep": b""}, "is empty"),
    ],
)
def test_bad_input_names_its_cause(tmp_path, files, cause):
    with pytest.raises(ValueError, match=cause):
        read(tmp_path, files)


def test_a_missing_path_is_named(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"no file or folder .*absent"):
        read_documents(CorpusFile(tmp_path / "absent"))
