import pytest

from termsieve.book.verdicts import by_share


@pytest.mark.parametrize(
    ("holding", "verdict"),
    [(10, "reproduced"), (9, "reproduced"), (8, "partly"), (5, "partly"), (4, "not reproduced")],
)
def test_the_scale_at_its_edges(holding, verdict):
    assert by_share(case < holding for case in range(10)) == verdict


@pytest.mark.parametrize(
    ("holding", "unclear", "verdict"),
    [
        (range(5), range(3, 9), "inconclusive"),
        ([], range(9), "inconclusive"),
        ([], range(8), "not reproduced"),
        (range(5), range(5, 10), "partly"),
        (range(9), range(10), "reproduced"),
    ],
)
def test_cases_that_chance_could_decide(holding, unclear, verdict):
    cases = range(10)
    assert by_share((n in holding for n in cases), (n in unclear for n in cases)) == verdict


def test_a_claim_without_cases_is_not_testable():
    assert by_share([]) == "not testable here"
