"""From a labelled corpus to a predictor, and to what was found on the way."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from termsieve._estimators import fit_seeded
from termsieve.classifier.assessment import Assessment
from termsieve.classifier.inputs import Candidates, Recipe, deal
from termsieve.classifier.linear import confidence, decide, fit_sharpness
from termsieve.classifier.predictor import Predictor
from termsieve.classifier.sizes import Choice, Trials, choose
from termsieve.corpora import Corpus
from termsieve.filters import FilterSelector
from termsieve.selection import Selection, described, kept_columns, term_report

MOST_NAMED = 5


@dataclass(frozen=True, repr=False)
class Findings:
    """What training learnt about a corpus. None of it is saved with the model."""

    choice: Choice
    held_out: Assessment
    selection: Selection
    terms: pd.DataFrame  # the selection's table, with the column `suspect`
    support: np.ndarray  # categories × terms: what each adds to the margins of its members
    dropped: pd.DataFrame | None  # the suspects that were left out, commonest first


def train(given: Corpus, recipe: Recipe) -> tuple[Predictor, Findings]:
    """Choose k, calibrate on the held-out margins at that size, and train on all documents."""
    candidates = Candidates.of(given, recipe.counter)
    if recipe.drop_suspects:
        candidates = candidates.without_suspects()
    fold_of = deal(candidates.corpus, recipe.folds, recipe.random_state)
    trials = Trials(candidates, recipe, fold_of)
    choice, size = choose(trials, recipe)
    if recipe.k is not None and recipe.k > choice.k:
        warnings.warn(
            f"k={recipe.k} is more than the {choice.k:,} terms, so all are kept.", stacklevel=3
        )

    label_count = trials.model.label_count
    corpus, truth = candidates.corpus, given.membership
    margins, reasons = trials.held_out(size)
    sharpness = fit_sharpness(margins, truth, label_count)
    answers = pd.DataFrame(
        {"confidence": confidence(sharpness * margins, label_count), "because": reasons}
    )
    chosen = decide(margins, label_count)
    held_out = Assessment.of(truth, chosen, given.categories, answers, given.texts)

    selection, columns = _select(candidates, recipe.method, choice, recipe.random_state)
    terms = selection.report.assign(suspect=candidates.terms["suspect"].to_numpy()[columns])
    record = {
        "selector": selection.method["selector"],
        "documents": len(truth),
        "measure": choice.measure,
        "f1": round(choice.f1, 1),
        "all_terms_f1": round(choice.all_terms_f1, 1),
    }
    linear = clone(trials.model).fit(corpus.counts[:, columns], truth)
    support = linear.coef_ * (truth.T @ linear.vectors(corpus.counts[:, columns]))
    predictor = Predictor(
        terms=terms["term"].to_numpy(),
        categories=given.categories,
        linear=linear,
        sharpness=sharpness,
        counter=selection.counter,
        width=given.counts.shape[1] if given.counts is not None and given.terms is None else None,
        training=record,
    )
    _warn_of_small_categories(held_out.by_category, recipe.folds)
    return predictor, Findings(choice, held_out, selection, terms, support, candidates.dropped)


def assess(predictor: Predictor, test: Corpus) -> Assessment:
    """A category that the model never saw counts with an F1 of zero."""
    known, present = pd.Index(predictor.categories), pd.Index(test.categories)
    if not present.isin(known).any():
        raise ValueError(
            f"The test documents have none of the model's categories: they have {present[0]!r}, "
            f"and the model has {known[0]!r}."
        )
    categories = known.append(present.difference(known))
    chosen, answers = predictor.answers(predictor.vectors(test))
    truth, chosen = (
        pd.DataFrame(part, columns=names).reindex(columns=categories, fill_value=False).to_numpy()
        for part, names in ((test.membership, present), (chosen, known))
    )
    return Assessment.of(truth, chosen, categories.to_numpy(), answers, test.texts)


def _select(
    candidates: Candidates, selector: Any, choice: Choice, seed: int
) -> tuple[Selection, np.ndarray]:
    corpus, vocabulary = candidates.corpus, candidates.vocabulary()
    if choice.k == choice.candidates:  # nothing to choose, so any quick order will do
        selector = FilterSelector("chi", merge="max")
    sized = clone(selector).set_params(k=choice.k)
    fitted = fit_seeded(sized, corpus.counts[:, vocabulary], corpus.y, seed)
    columns = vocabulary[kept_columns(fitted)]
    kept = candidates.terms.iloc[columns]
    names = candidates.given.categories[fitted.statistics_.classes].tolist()
    report = term_report(fitted, kept["term"].to_numpy(), kept["readable"].to_numpy(), names)
    counter = clone(candidates.counter) if candidates.given.counts is None else None
    return Selection(report, counter, described(fitted)), columns


def _warn_of_small_categories(by_category: pd.DataFrame, folds: int) -> None:
    small = by_category[by_category["documents"] < folds]
    if len(small):
        named = [f"{row.category!r:.40} ({row.documents})" for row in small.itertuples()]
        more = f" and {len(named) - MOST_NAMED} more" if len(named) > MOST_NAMED else ""
        warnings.warn(
            f"These categories have under {folds} documents, too few to learn or to judge well: "
            f"{', '.join(named[:MOST_NAMED])}{more}.",
            stacklevel=3,
        )
