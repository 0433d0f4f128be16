"""The filter scores as a scikit-learn selector."""

from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from termsieve.filters.merges import rank
from termsieve.filters.scores import Score
from termsieve.filters.scoring import category_values, merged_scores, resolve
from termsieve.filters.statistics import CategoryStatistics, ChunkSource, gather, gather_chunks
from termsieve.filters.top_terms import TopTermsSelector


class FilterSelector(TopTermsSelector):
    """Keep the k terms with the highest filter score.

    It takes raw counts, so in a pipeline it goes after `TermCounter` or `CountVectorizer` and
    before `TfidfTransformer`.

    Parameters
    ----------
    criterion : str or callable, default="exfcfs"
        The name of a score, or a function from a `Category` to a value for each term; see
        `score_terms`.
    k : int, default=200
        How many terms to keep. Of equal scores, the lowest columns are kept.
    merge : {"mean", "max", "sum", "round-robin"} or None, default=None
        How a term's values in the categories become one score. None takes the score's own.

    Attributes
    ----------
    scores_ : numpy.ndarray of shape (n_terms,)
        The merged score of each term.
    ranking_ : numpy.ndarray of shape (n_terms,)
        All columns, from best to worst.
    classes_ : numpy.ndarray of shape (n_categories,)
        The categories.
    category_scores_ : numpy.ndarray of shape (n_categories, n_terms)
        The values before the merge; computed when read.
    statistics_ : CategoryStatistics
        The per-category sums, from which `fit_statistics` can compute any other score.

    Examples
    --------
    >>> from termsieve import FilterSelector, load_corpus
    >>> train = load_corpus("reuters").train
    >>> selector = FilterSelector("chi", k=4, merge="max").fit(train.counts, train.labels)
    >>> train.terms[selector.get_support()].tolist()
    ['corn', 'ct', 'vs', 'wheat']
    >>> selector.transform(train.counts).shape
    (6489, 4)
    """

    def __init__(
        self, criterion: str | Score = "exfcfs", k: int = 200, merge: str | None = None
    ) -> None:
        self.criterion = criterion
        self.k = k
        self.merge = merge

    def check_settings(self) -> None:
        """Raise the ValueError that `fit` would raise for a bad parameter, without any data."""
        super().check_settings()
        resolve(self.criterion, self.merge)

    def fit(self, X: Any, y: Any) -> Self:
        """Score the terms. `y` is a vector of labels or a documents × categories 0/1 matrix."""
        return self._rank(gather(self._validated(X), y))

    def fit_chunks(self, source: ChunkSource) -> Self:
        """Fit as on all the chunks stacked, with one in memory at a time.

        `source` gives pairs (counts, y) and is read twice: pass a list, or a function that
        returns a new iterator. All chunks have the same columns.
        """
        self.check_settings()
        return self.fit_statistics(gather_chunks(source))

    def fit_statistics(self, statistics: CategoryStatistics) -> Self:
        """Fit from sums that are already gathered, such as another selector's `statistics_`."""
        self.check_settings()
        self.n_features_in_ = len(statistics.total_presence)
        self.__dict__.pop("feature_names_in_", None)
        return self._rank(statistics)

    @property
    def category_scores_(self) -> np.ndarray:
        """Categories × terms: the values before the merge."""
        check_is_fitted(self, "statistics_")
        return category_values(self.statistics_, resolve(self.criterion, self.merge)[0])

    def _rank(self, statistics: CategoryStatistics) -> Self:
        [self.scores_] = merged_scores(statistics, [resolve(self.criterion, self.merge)])
        self.statistics_ = statistics
        self.classes_ = statistics.classes
        self.ranking_ = rank(self.scores_)
        self._warn_if_too_few_terms()
        return self
