"""A classifier's settings, checked before any text is read."""

from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, Self

from termsieve._options import option
from termsieve.classifier.assessment import MEASURES
from termsieve.comparison import checked_sizes, named_selector
from termsieve.corpora import Corpus
from termsieve.filters import SCORES
from termsieve.selection import require_ranking
from termsieve.text import TermCounter, tally_for

FEWEST_FOR_WORKERS = 2_000


@dataclass(frozen=True)
class Recipe:
    """The parameters of `TermClassifier`, with a selector and a counter in the place of names."""

    k: int | None
    within: float
    method: Any
    counter: TermCounter
    drop_suspects: bool
    sizes: list[int] | None
    measure: str
    folds: int
    random_state: int
    n_jobs: int | None

    @classmethod
    def checked(cls, method: Any, counter: Any, sizes: Any, **others: Any) -> Self:
        """Refuse what cannot work."""
        if isinstance(method, str):
            method = selector_called(method)
        require_ranking(method)
        method.check_settings()
        counter = TermCounter() if counter is None else counter
        if not isinstance(counter, TermCounter):
            raise ValueError(f"counter must be a TermCounter, not {counter!r:.60}.")
        tally_for(counter)
        sizes = None if sizes is None else checked_sizes(sizes)
        recipe = cls(method=method, counter=counter, sizes=sizes, **others)
        if recipe.k is not None:
            _require_whole("k", recipe.k, 1)
        _require_whole("The number of folds", recipe.folds, 2)
        _require_whole("The seed", recipe.random_state, 0)
        if not isinstance(recipe.within, Real) or not 0 <= others["within"] <= 100:
            raise ValueError(
                f"{option('within')} takes points of F1, from 0 to 100, not {recipe.within!r}."
            )
        if recipe.measure not in MEASURES:
            known = ", ".join(MEASURES)
            raise ValueError(f"Unknown measure {recipe.measure!r}. Choose one of: {known}.")
        return recipe


def selector_called(name: str, merge: str | None = None) -> Any:
    """The selector of that name. A filter gets its stronger merge, unless one is given."""
    if merge is None and name in SCORES:
        merge = SCORES[name].stronger_merge
    return named_selector(name, 1, merge)


def workers_for(corpus: Corpus, n_jobs: int) -> int:
    """One for a small corpus, on which starting a worker takes longer than its work."""
    return n_jobs if len(corpus.y) >= FEWEST_FOR_WORKERS else 1


def _require_whole(name: str, value: Any, least: int) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"{name} must be a whole number, at least {least}, not {value!r}.")
