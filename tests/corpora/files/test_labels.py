import json

import numpy as np
import pandas as pd
import pytest

from termsieve.corpora.files import CorpusFile, read_documents
from termsieve.corpora.files.labels import labels_of

WRITERS = [
    list,
    tuple,
    set,
    frozenset,
    np.array,
    lambda items: list(np.array(items)),
    lambda items: repr(np.array(items, dtype=object)),
    json.dumps,
]


@pytest.mark.parametrize("write", WRITERS)
@pytest.mark.parametrize(
    ("items", "names"),
    [
        ([], ()),
        (["a"], ("a",)),
        (["a, b", "café", 'it\'s "x"', "x|y"], ("a, b", "café", 'it\'s "x"', "x|y")),
        ([0], ("0",)),
        ([-1, 10], ("-1", "10")),
        ([0.0, 2.0, 5000.0], ("0", "2", "5000")),
    ],
)
def test_a_list_and_its_printed_form_give_the_same_labels(write, items, names):
    assert labels_of(write(items), "|") == labels_of(str(write(items)), "|") == names


@pytest.mark.parametrize("cell", ["[deleted]", "(1)", "(0, 10]", "[Bug] a, b [x]", "set(up)", "{"])
def test_brackets_alone_make_no_list(cell):
    assert labels_of(cell, "|") == (cell,)


@pytest.mark.parametrize("cell", ["[a, b]", "{a,b}", "['a', 'b", "[{'id': 1}]", "[[1], [2]]"])
def test_a_list_that_cannot_be_read_is_shown(cell):
    with pytest.raises(ValueError, match="cannot be told apart") as caught:
        labels_of(cell, "|")
    assert repr(cell) in str(caught.value)


@pytest.mark.parametrize("cell", ["[0, 1, 0]", "[0. 1. 1.]", [True, False, False]])
def test_a_vector_of_flags_is_not_taken_for_the_labels_0_and_1(cell):
    with pytest.raises(ValueError, match="a flag for each category"):
        labels_of(cell, "|")


def test_a_column_for_each_category():
    frame = pd.DataFrame(
        {"text": "x", "A": [1.0, 1, None, 0, None], "b": ["Yes", "", "TRUE", "no", None]}
    )
    with pytest.raises(ValueError, match="row 4 has no label"):
        read_documents(CorpusFile(frame, label=["a", "b"]))
    documents = read_documents(CorpusFile(frame, label=frame.columns[1:], skip_unlabelled=True))
    assert documents.categories.tolist() == ["A", "b"]
    assert documents.y.tolist() == [[1, 1], [1, 0], [0, 1], [0, 0]]
    with pytest.raises(ValueError, match="row 0: the column 'A' holds -1"):
        read_documents(CorpusFile(frame.assign(A=-1), label=["A", "b"]))


def test_a_frame_with_nulls_of_every_kind_and_groups():
    frame = pd.DataFrame(
        {
            0: pd.array(["oil", None, "gas", "tin", "ore"], "string"),
            "body": ["a", "b", np.nan, 7, "c"],
            "label": pd.array([1, 1, 2, 2, None], "Int64"),
            "author": [1.0, 1.0, None, 2.0, 2.0],
        }
    )
    corpus = read_documents(
        CorpusFile(frame, text=[0, "body"], groups="author", keep_unlabelled=True)
    )
    assert corpus.texts.tolist() == ["oil\na", "\nb", "gas\n", "tin\n7", "ore\nc"]
    assert corpus.y.tolist() == [[1, 0], [1, 0], [0, 1], [0, 1], [0, 0]]
    assert corpus.groups.tolist() == ["1", "1", "", "2", "2"]
    assert corpus.split.tolist() == ["train"] * 5
