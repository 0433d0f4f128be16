"""One self-contained HTML page about a corpus and its model."""

from importlib.resources import files
from typing import Any

import numpy as np

from termsieve import __version__
from termsieve.classifier.assessment import Assessment
from termsieve.classifier.chart import chart_of
from termsieve.classifier.predictor import Predictor
from termsieve.classifier.training import Findings

TERMS_A_CATEGORY = 12
SHARE_OF_THE_STRONGEST = 0.05


def page_of(name: str, predictor: Predictor, findings: Findings, test: Assessment | None) -> str:
    """The page. Every value passes through the template's escaping."""
    import jinja2

    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    template = environment.from_string((files(__package__) / "page.html").read_text("utf-8"))
    terms, choice, dropped = findings.terms, findings.choice, findings.dropped
    known = set(predictor.categories)
    method = findings.selection.method
    page = template.render(
        name=name,
        choice=choice,
        chart=chart_of(choice.curve, choice.all_terms_f1),
        held_out=findings.held_out,
        test=test,
        unseen=[] if test is None else [c for c in test.by_category["category"] if c not in known],
        terms=terms,
        suspects=terms[terms["suspect"] != ""].to_dict("records"),
        dropped=None if dropped is None else dropped["readable"].tolist(),
        cards=_cards(findings, test),
        from_text=predictor.counter is not None,
        one_label=predictor.linear.label_count == "one",
        method=method["parameters"].get("criterion", method["selector"]),
        version=__version__,
    )
    return page.encode(errors="replace").decode()  # a file's name need not be Unicode


def _cards(findings: Findings, test: Assessment | None) -> list[dict[str, Any]]:
    """What the page says of each category, weakest first."""
    test_f1 = {}
    if test is not None:
        tested = test.by_category[test.by_category["documents"] > 0]
        test_f1 = dict(zip(tested["category"], tested["f1"], strict=True))
    cards = findings.held_out.by_category.to_dict("records")
    for card, support in zip(cards, findings.support, strict=True):
        strongest = np.argsort(-support, stable=True)[:TERMS_A_CATEGORY]
        strong = strongest[support[strongest] > SHARE_OF_THE_STRONGEST * max(support.max(), 0)]
        card["terms"] = findings.terms.iloc[strong].to_dict("records")
        card["test_f1"] = test_f1.get(card["category"])
    return sorted(cards, key=lambda card: card["f1"])
