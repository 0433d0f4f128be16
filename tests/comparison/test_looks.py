from termsieve.comparison.looks import looks


def test_a_method_keeps_its_look_under_any_spelling():
    assert looks(["ig (round-robin)", "mine"])["ig (round-robin)"] == looks(["IG"])["IG"]


def test_the_methods_of_a_figure_differ_in_colour_whatever_their_names():
    methods = [*(f"score {n}" for n in range(10)), "ig (mean)", "ig (max)", "CHI"]
    chosen = looks(methods)
    assert list(chosen) == methods
    assert len({look["color"] for look in chosen.values()}) == len(methods)
    assert chosen["CHI"] == looks(["CHI"])["CHI"]
