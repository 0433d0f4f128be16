import pytest

from termsieve.book.parameters import parse_parameters, ran_with_defaults


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("5", 5),
        ("-1", -1),
        ("10_000", 10_000),
        (".5", 0.5),
        ("1e-3", 0.001),
        ("false", False),
        ("True", True),
        ("None", None),
        ("[20, 60]", [20, 60]),
        ("[chi, ig]", ["chi", "ig"]),
        ("'5'", "5"),
        *((text, text) for text in ("|", ",", " ", "", "-", "no", "none", "007", "2024-01-01")),
        *((text, text) for text in ("Oil: up #1", "12:30", r"\S+", "~", "a=b", "@home")),
    ],
)
def test_a_value_is_a_number_a_flag_a_list_or_the_text_as_typed(text, value):
    parsed = parse_parameters([["a", text], [f"b={text}"]])
    assert parsed == {"a": value, "b": value}
    assert type(parsed["a"]) is type(value)


@pytest.mark.parametrize(
    ("injected", "expected"),
    [
        ("# Parameters\nprofile = 'full'\nn_jobs = 2\n", True),
        ("# Parameters\nprofile = 'full'\nsizes = [20, 60]\n", True),
        ("# Parameters\nprofile = 'full'\nsizes = [20]\n", False),
        ("# Parameters\nprofile = 'full'\nrate = float('nan')\n", False),
        ("import numpy", False),  # no papermill: the parameters cell was edited
    ],
)
def test_only_papermills_cell_can_show_that_the_defaults_were_kept(injected, expected):
    own = "profile = 'quick'\nn_jobs = -1\nsizes = [20, 60]\nrate = 0.5"
    assert ran_with_defaults(["", own, injected, "book = Book(profile)"]) is expected
