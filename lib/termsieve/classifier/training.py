"""From a labelled corpus to a predictor, and to what was found on the way."""

import warnings
from collections import defaultdict
from dataclasses import dataclass
from itertools import islice, product
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import clone

from termsieve.classifier.assessment import Assessment, matched_categories
from termsieve.classifier.candidates import Candidates, ranked
from termsieve.classifier.inputs import Recipe, deal
from termsieve.classifier.linear import (
    LinearModel,
    confidence,
    decide,
    fit_sharpness,
    sharpness_for,
)
from termsieve.classifier.predictor import Predictor
from termsieve.classifier.sizes import Choice, HeldOut, Trials, choose
from termsieve.comparison import one_thread, progress_bar
from termsieve.corpora import Corpus
from termsieve.selection import Selection, described, kept_columns, term_report
from termsieve.text import TermCounter, batches, tally_for

# In each fold: the ranking, the pipeline, all terms, and mostly three sizes.
USUAL_STEPS = 6
MOST_FORMS_OF_A_PHRASE = 1000


@dataclass(frozen=True, repr=False)
class Findings:
    """What training learnt about a corpus. None of it is saved with the model."""

    choice: Choice
    held_out: Assessment
    faults: list[str]  # such as a category that is never found
    selection: Selection
    terms: pd.DataFrame  # the selection's table, with the columns `suspect` and `required`
    forms: dict[str, list[str]]  # for each term, the words that gave it in the training texts
    support: np.ndarray  # categories × terms: what each adds to the margins of its members
    banned: pd.DataFrame
    dropped: pd.DataFrame | None  # the suspects that were left out, commonest first


def train(given: Corpus, recipe: Recipe) -> tuple[Predictor, Findings]:
    """Choose k, train on all documents, and calibrate on the held-out margins at that size."""
    candidates, truth = Candidates.of(given, recipe), given.membership
    fold_of = deal(candidates.counted.corpus, recipe.folds, recipe.random_state)
    steps = USUAL_STEPS * (int(fold_of.max()) + 1) + 1
    with one_thread(), progress_bar(steps, "training") as bar:
        trials = Trials(candidates, recipe, fold_of, bar)
        choice, held_out = choose(trials, given)
        bar.set_description("training on all documents")
        selection, columns = _select(candidates, given, recipe, choice.k)
        counts = trials.corpus.counts[:, columns]
        linear = LinearModel(trials.label_count).fit(counts, sparse.csr_array(truth))

    terms = selection.report.assign(
        suspect=candidates.terms["suspect"].to_numpy()[columns],
        required=np.isin(columns, candidates.required),
    )
    sharpness, without_terms, confidences = _calibrate(linear, held_out, truth)
    predictor = Predictor(
        terms=terms["term"].to_numpy(),
        categories=given.categories,
        linear=linear,
        sharpness=sharpness,
        sharpness_without_terms=without_terms,
        counter=selection.counter,
        width=given.counts.shape[1] if given.counts is not None and given.terms is None else None,
        training={
            "selector": selection.method["selector"],
            "documents": len(truth),
            "measure": choice.measure,
            "f1": round(choice.f1, 1),
            "all_terms_f1": round(choice.all_terms_f1, 1),
        },
    )
    # A fold's model has terms of its own. Only those that the final model has are shown.
    reasons = pd.Index(columns).get_indexer(held_out.reasons.ravel()).reshape(len(truth), -1)
    because = predictor.because(given.texts, reasons, held_out.has_terms)
    answers = pd.DataFrame({"confidence": confidences, "because": because})
    chosen = decide(held_out.margins, linear.label_count)
    assessment = Assessment.of(truth, chosen, given.categories, answers, given.texts)
    findings = Findings(
        choice=choice,
        held_out=assessment,
        faults=assessment.faults(recipe.folds),
        selection=selection,
        terms=terms,
        forms=_forms(predictor.terms, given, selection.counter),
        support=linear.coef_ * (truth.T @ linear.vectors(counts)),
        banned=candidates.banned,
        dropped=candidates.dropped,
    )
    for fault in findings.faults:
        warnings.warn(fault, stacklevel=3)
    if recipe.k is not None and recipe.k > choice.k:
        warnings.warn(
            f"k={recipe.k} is more than the {choice.k:,} terms, so all are kept.", stacklevel=3
        )
    return predictor, findings


def assess(predictor: Predictor, test: Corpus, documents: Any) -> Assessment:
    """Score the answers for the `documents` of `test`. An unseen category has an F1 of zero."""
    known = predictor.categories.tolist()
    present = matched_categories(test.categories, predictor.categories)
    categories = np.array([*known, *(name for name in present if name not in known)], dtype=object)
    given, answers = predictor.answers(documents)
    truth, chosen = np.zeros((2, len(given), len(categories)), bool)
    truth[:, list(map(categories.tolist().index, present))] = test.membership
    chosen[:, : len(known)] = given
    return Assessment.of(truth, chosen, categories, answers, test.texts)


def _select(
    candidates: Candidates, given: Corpus, recipe: Recipe, k: int
) -> tuple[Selection, np.ndarray]:
    corpus, vocabulary = candidates.counted.corpus, candidates.vocabulary()
    selector, counts = recipe.selector(len(corpus.categories)), corpus.counts[:, vocabulary]
    first = np.searchsorted(vocabulary, candidates.required)
    fitted = ranked(selector, k, counts, corpus.y, first, recipe.random_state)
    columns = vocabulary[kept_columns(fitted)]
    kept = candidates.terms.iloc[columns]
    names = given.categories[fitted.statistics_.classes].tolist()
    report = term_report(fitted, kept["term"].to_numpy(), kept["readable"].to_numpy(), names)
    counter = clone(recipe.counter) if given.counts is None else None
    return Selection(report, counter, described(fitted)), columns


def _calibrate(
    linear: LinearModel, held_out: HeldOut, truth: np.ndarray
) -> tuple[float, float, np.ndarray]:
    """The factor on the margins of documents with terms, and without; each held-out confidence.

    All documents without terms get one answer. Its confidence is how often it was right for the
    held-out ones, with one imagined document more, which is like the whole corpus.
    """
    margins, has_terms = held_out.margins.astype(float), held_out.has_terms
    label_count, guess = linear.label_count, linear.guess()
    sharpness = fit_sharpness(margins[has_terms], truth[has_terms], label_count)
    fits = (truth == (guess > 0)).all(axis=1)
    accuracy = (fits[~has_terms].sum() + fits.mean()) / ((~has_terms).sum() + 1)
    without_terms = sharpness_for(accuracy, guess, label_count)
    logits = np.where(has_terms[:, None], sharpness * margins, without_terms * guess)
    return sharpness, without_terms, confidence(logits, label_count)


def _forms(terms: np.ndarray, given: Corpus, counter: TermCounter | None) -> dict[str, list[str]]:
    """The words of each term, commonest first. A phrase has every combination of its words'."""
    words_of: dict[str, list[str]] = defaultdict(list)
    if counter is not None:
        tally = tally_for(counter, columns={})
        for batch in batches(given.X):
            tally.add(batch)
        vocabulary = tally.vocabulary()
        for word, _ in vocabulary.occurrences.most_common():
            words_of[vocabulary.stem_of[word]].append(word)

    def phrases(term: str) -> list[str]:
        combinations = product(*(words_of[stem] for stem in term.split(" ")))
        return list(map(" ".join, islice(combinations, MOST_FORMS_OF_A_PHRASE)))

    return {term: words_of.get(term) or phrases(term) or [term] for term in terms}
