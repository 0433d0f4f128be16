"""The choices, besides method and classifier, in which two papers' experiments differ."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer

_CHOICES = {"weights": ("selected", "all", "none"), "macro": ("mean", "harmonic")}


@dataclass(frozen=True, kw_only=True)
class Protocol:
    """How `compare` weighs terms, treats several labels, and averages over categories.

    The defaults are the field's usual ones.

    Parameters
    ----------
    copies : bool, default=False
        What becomes of a document with several categories. By default there is one classifier
        for each category. With True, the document is copied once for each of its categories, in
        training and in testing.
    weights : {"selected", "all", "none"}, default="selected"
        "selected" computes TF-IDF from the k terms alone, so that the classifier sees nothing of
        the others. "all" computes it from all terms, and then keeps k columns. "none" passes the
        counts. Input that is already weighted is never weighted again, and naive Bayes, which is
        a model of counts, always gets the counts.
    tfidf : dict, optional
        Options of scikit-learn's `TfidfTransformer`, for the classifier and for the scores that
        read weights. The default is (1 + log tf) · idf, in rows of unit length.
    macro : {"mean", "harmonic"}, default="mean"
        "mean" is scikit-learn's macro F1, the mean of the categories' F1. "harmonic" is Nam and
        Ho's, the harmonic mean of macro precision and macro recall.

    Examples
    --------
    Nam and Ho's experiment, to go with the classifier "smo":

    >>> from termsieve.comparison import Protocol
    >>> Protocol(copies=True, weights="all", macro="harmonic")
    Protocol(copies=True, weights='all', tfidf=None, macro='harmonic')
    """

    copies: bool = False
    weights: str = "selected"
    tfidf: Mapping[str, Any] | None = None
    macro: str = "mean"

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            if getattr(self, name) not in choices:
                raise ValueError(
                    f"Unknown {name} {getattr(self, name)!r}. Choose one of: {', '.join(choices)}."
                )
        TfidfTransformer().set_params(**self.tfidf or {})


def weigh(
    tfidf: Mapping[str, Any] | None, train: sparse.csr_array, *others: sparse.csr_array
) -> list[sparse.csr_array]:
    """TF-IDF of the training rows and of any others, with the idf of the training rows."""
    options = {"sublinear_tf": True} if tfidf is None else tfidf
    transformer = TfidfTransformer(**options).fit(train)
    return [sparse.csr_array(transformer.transform(part)) for part in (train, *others)]
