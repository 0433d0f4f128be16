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
    [(5, 6, "inconclusive"), (0, 6, "inconclusive"), (5, 5, "partly"), (9, 10, "reproduced")],
)
def test_cases_that_chance_could_decide(holding, unclear, verdict):
    cases = range(10)
    assert by_share((n < holding for n in cases), (n < unclear for n in cases)) == verdict


def test_a_claim_without_cases_is_not_testable():
    assert by_share([]) == "not testable here"
