"""From raw text to a label, as one scikit-learn classifier."""

import os
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from termsieve._files import require_plain_name, write_text
from termsieve.classifier.assessment import Assessment
from termsieve.classifier.inputs import Recipe, labelled
from termsieve.classifier.linear import decide, probabilities
from termsieve.classifier.predictor import Predictor
from termsieve.classifier.report import page_of
from termsieve.classifier.training import Findings, assess, train
from termsieve.selection import as_csv, separator_for
from termsieve.text import TermCounter


class TermClassifier(ClassifierMixin, BaseEstimator):
    """A classifier of raw text that reads only k terms, and says which of them decided.

    It counts the terms, selects k, and trains a linear SVM for each category on their TF-IDF.
    A cross-validation inside `fit` chooses k and calibrates the probabilities.

    Parameters
    ----------
    k : int, optional
        How many terms to keep. By default, as few as `within` allows.
    within : float, default=1.0
        Without `k`: how many points of held-out F1 the model may lose against all terms.
    method : str or selector, default="greedy"
        "greedy", the name of a filter score, or one of this library's selectors.
    counter : TermCounter, optional
        How texts become terms. The default, ``TermCounter(stop_words=None, symbols=True)``, keeps
        stop words, numbers and signs as candidates, and lets the selection decide.
    drop_suspects : bool, default=False
        Leave out the terms that live mostly in addresses, repeated lines or a few groups.
    sizes : list of int, optional
        The values of k to try; the largest is kept if none is good enough. By default some of
        2, 3, 5, 10, 20, ... 50,000 are tried, from large to small, and all terms are the fallback.
        Unless `within` is above 1, a large corpus seldom gets fewer than 200.
    measure : {"macro_f1", "micro_f1", "weighted_f1"}, default="macro_f1"
        The F1 that `within` refers to, and that "greedy" chooses for.
    folds : int, default=5
        Of the cross-validation. They keep groups, and copies of a document, together.
    random_state : int, default=0
        The seed of the folds.
    n_jobs : int, optional
        Workers for the cross-validation. The model does not depend on it.
    ban : list of str, optional
        Words or phrases, as a person types them, whose terms the model must not have.
    require : list of str, optional
        Words or phrases whose terms it must have. They count towards k.

    Attributes
    ----------
    classes_ : numpy.ndarray
        The categories.
    terms_ : numpy.ndarray
        The terms, best first.
    findings_ : Findings
        What `fit` found, which is not saved: the `choice` of k with its `curve` and `f1`, the
        assessment on `held_out` documents, any `faults` that it showed, the table of `terms`, and
        their `selection`.

    Examples
    --------
    >>> from termsieve import TermClassifier
    >>> things = ["old", "new", "heavy", "clean", "lost"]
    >>> texts = [f"{word} {tool}" for tool in ("spades", "whisks") for word in things]
    >>> model = TermClassifier(k=2).fit(texts, 5 * ["garden"] + 5 * ["kitchen"])
    >>> model.save("model.json")
    >>> TermClassifier.load("model.json").explain(["A rusty spade"])[["predicted", "because"]]
      predicted because
    0    garden   spade
    """

    findings_: Findings

    def __init__(
        self,
        k: int | None = None,
        *,
        within: float = 1.0,
        method: Any = "greedy",
        counter: TermCounter | None = None,
        drop_suspects: bool = False,
        sizes: Sequence[int] | None = None,
        measure: str = "macro_f1",
        folds: int = 5,
        random_state: int = 0,
        n_jobs: int | None = None,
        ban: Sequence[str] | None = None,
        require: Sequence[str] | None = None,
    ) -> None:
        self.k = k
        self.within = within
        self.method = method
        self.counter = counter
        self.drop_suspects = drop_suspects
        self.sizes = sizes
        self.measure = measure
        self.folds = folds
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.ban = ban
        self.require = require

    def fit(self, X: Any, y: Any = None, groups: Any = None) -> Self:
        """Train on texts or counts, or on a `Corpus` or `CorpusFile` in the place of `X` and `y`.

        `y` holds a label for each document, a list of labels for each, or a 0/1 matrix. `groups`
        holds each document's group, such as its author.
        """
        recipe = Recipe.checked(**self.get_params(deep=False))
        predictor, self.findings_ = train(labelled(X, y, groups), recipe)
        return self._take(predictor)

    def predict(self, X: Any) -> np.ndarray:
        """A label for each document or, if it learnt from several a document, a 0/1 matrix."""
        chosen = decide(self._logits(X), label_count := self.predictor_.linear.label_count)
        return self.classes_[chosen.argmax(axis=1)] if label_count == "one" else chosen.astype(int)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Documents × `classes_`: the calibrated chance that the document is in the category."""
        return probabilities(self._logits(X), self.predictor_.linear.label_count)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of the documents whose label, or whole set of labels, is right."""
        rows = list(y) if getattr(y, "ndim", 1) == 1 else []
        has_lists = any(
            isinstance(row, list | tuple | set | frozenset | np.ndarray) for row in rows
        )
        check_is_fitted(self)
        if not has_lists or all(len(r) == len(self.classes_) and {*r} <= {0, 1} for r in rows):
            return super().score(X, np.array(rows) if has_lists else y, sample_weight)
        chosen = decide(self._logits(X), self.predictor_.linear.label_count)
        right = [{*row} == {*self.classes_[given]} for row, given in zip(rows, chosen, strict=True)]
        return float(np.average(right, weights=sample_weight))

    def explain(self, X: Any) -> pd.DataFrame:
        """For each document: what is `predicted`, the `confidence` in it, and `because` of what."""
        check_is_fitted(self)
        answers = self.predictor_.explain(X)
        return answers.set_axis(X.index) if isinstance(X, pd.Series | pd.DataFrame) else answers

    def assess(self, X: Any, y: Any = None) -> Assessment:
        """F1, calibration and mistakes on labelled test documents, given as to `fit`."""
        check_is_fitted(self)
        test = labelled(X, y, to_score=True)
        return assess(
            self.predictor_, test, X if isinstance(X, pd.DataFrame) and y is not None else test
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model as JSON: its terms, their weights, and the counter's settings."""
        check_is_fitted(self)
        self.predictor_.save(path)

    def export(self, path: str | os.PathLike[str]) -> None:
        """Write the model as a CSV table of word forms and weights, for use outside Python."""
        check_is_fitted(self, "findings_", msg="An export takes `fit`; a loaded model has none.")
        require_plain_name(path, "CSV")
        write_text(path, as_csv(self.predictor_.table(self.findings_.forms), separator_for(path)))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Open a file from `save` or `termsieve train`. It predicts exactly as it did."""
        predictor = Predictor.load(path)
        return cls(len(predictor.terms), counter=predictor.counter)._take(predictor)

    def write_report(
        self,
        path: str | os.PathLike[str],
        name: str = "your corpus",
        test: Assessment | None = None,
    ) -> None:
        """Write one HTML page about the corpus called `name`, with a `test` from `assess`."""
        check_is_fitted(self, "findings_", msg="A report takes `fit`; a loaded model has none.")
        require_plain_name(path, "HTML")
        write_text(path, page_of(name, self.predictor_, self.findings_, test))

    def _take(self, predictor: Predictor) -> Self:
        self.predictor_ = predictor
        self.classes_, self.terms_ = predictor.categories, predictor.terms
        self.__dict__.pop("n_features_in_", None)
        if predictor.width is not None:
            self.n_features_in_ = predictor.width
        return self

    def _logits(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self.predictor_.logits(self.predictor_.vectors(X))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.sparse = tags.classifier_tags.multi_label = True
        tags.input_tags.positive_only = True
        tags.classifier_tags.poor_score = True  # on points in a plane, which lose their length
        return tags
