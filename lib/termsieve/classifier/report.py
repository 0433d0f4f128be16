"""One self-contained HTML page about a corpus and its model."""

import math
from importlib.resources import files
from typing import Any

import numpy as np
import pandas as pd

from termsieve import __version__
from termsieve.classifier.assessment import Assessment
from termsieve.classifier.predictor import Predictor
from termsieve.classifier.training import Findings

TERMS_A_CATEGORY = 12
SHARE_OF_THE_STRONGEST = 0.05

HEIGHT = 260
MOST_LEVELS = 6
MOST_TICKS_ON_A_PHONE, MOST_TICKS = 6, 14


def page_of(name: str, predictor: Predictor, findings: Findings, test: Assessment | None) -> str:
    """The page. Every value passes through the template's escaping."""
    import jinja2

    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    template = environment.from_string((files(__package__) / "report.html").read_text("utf-8"))
    terms, choice, dropped = findings.terms, findings.choice, findings.dropped
    known = predictor.categories.tolist()
    method = findings.selection.method
    page = template.render(
        name=name,
        choice=choice,
        chart=_chart(choice.curve, choice.all_terms_f1),
        held_out=findings.held_out,
        test=test,
        unseen=[] if test is None else [c for c in test.by_category["category"] if c not in known],
        terms=terms,
        faults=findings.faults,
        banned=findings.banned["readable"].tolist(),
        required=terms["readable"][terms["required"]].tolist(),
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
    # Words have places of their own, or digits and signs could take them all.
    is_word = np.array([any(map(str.isalpha, word)) for word in findings.terms["readable"]])
    for card, support in zip(cards, findings.support, strict=True):
        strongest = np.argsort(-support, stable=True)
        strong = strongest[support[strongest] > SHARE_OF_THE_STRONGEST * max(support.max(), 0)]
        by_kind = findings.terms.iloc[strong].groupby(is_word[strong])
        card["terms"] = by_kind.head(TERMS_A_CATEGORY).to_dict("records")
        card["test_f1"] = test_f1.get(card["category"])
    return sorted(cards, key=lambda card: card["f1"])


def _chart(curve: pd.DataFrame, all_terms_f1: float) -> dict[str, Any]:
    """The marks for F1 against k, on a logarithmic axis of k.

    Across is in percent and down is in pixels, so it fits any screen and its text keeps its size.
    """
    low, high = (curve["f1"] - curve["error"]).clip(0), (curve["f1"] + curve["error"]).clip(0, 100)
    levels = _levels(min(low.min(), all_terms_f1), max(high.max(), all_terms_f1))
    ends = np.log([curve["k"].min(), curve["k"].max()]) + np.array([-0.1, 0.1])

    def across(k: Any) -> Any:
        return np.interp(np.log(k), ends, [0, 100]).round(2)

    def down(f1: Any) -> Any:
        return np.interp(f1, [levels[0], levels[-1]], [HEIGHT, 0]).round(1)

    points = {"k": curve["k"], "x": across(curve["k"]), "y": down(curve["f1"])}
    ticks = _apart(curve["k"].tolist(), across, 100 / MOST_TICKS)
    major = _apart(ticks, across, 100 / MOST_TICKS_ON_A_PHONE)
    return {
        "height": HEIGHT,
        "levels": [(down(level), level) for level in levels],
        "all_terms": down(all_terms_f1),
        "points": pd.DataFrame(points).assign(low=down(low), high=down(high)).to_dict("records"),
        "ticks": [(across(k), k, k not in major) for k in ticks],
    }


def _levels(lowest: float, highest: float) -> range:
    """Round values of F1 that enclose the data."""
    step = next(step for step in (1, 2, 5, 10, 20) if highest - lowest <= step * (MOST_LEVELS - 1))
    top = max(math.ceil(highest / step) * step, step)
    return range(min(math.floor(lowest / step) * step, top - step), top + 1, step)


def _apart(sizes: list[int], across: Any, gap: float) -> list[int]:
    """Those of the sizes whose labels have room."""
    kept = sizes[:1]
    for size in sizes[1:]:
        if across(size) - across(kept[-1]) >= gap:
            kept.append(size)
    return kept
