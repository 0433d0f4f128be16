"""Refuse a bad setting before any work is done, by its name."""

from collections.abc import Sized
from numbers import Integral, Real
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, is_classifier

from termsieve.genetic.catak_classifiers import NAMED_CLASSIFIERS
from termsieve.genetic.objective import OBJECTIVES
from termsieve.genetic.operators import MUTATIONS


def check_parameters(given: dict[str, Any]) -> None:
    """Raise a ValueError for the first of `GeneticSelector`'s parameters that is out of range."""

    def require(name: str, holds: bool, what: str) -> None:
        if not holds:
            raise ValueError(f"{name} must be {what}, not {given[name]!r}.")

    def is_number(name: str, kind: type = Real) -> bool:
        return isinstance(given[name], kind) and not isinstance(given[name], bool)

    def whole(name: str, least: int) -> None:
        holds = is_number(name, Integral) and given[name] >= least
        require(name, holds, f"a whole number of at least {least}")

    def named(name: str, choices: tuple[str, ...], other: bool = False, or_else: str = "") -> None:
        holds = given[name] in choices if isinstance(given[name], str) else other
        require(name, holds, f"one of {', '.join(map(repr, choices))}{or_else}")

    model = given["classifier"]
    is_model = isinstance(model, BaseEstimator) and is_classifier(model)
    named("classifier", NAMED_CLASSIFIERS, is_model, ", or a scikit-learn classifier")
    named("objective", OBJECTIVES, callable(given["objective"]), ", or a function of (score, size)")
    named("mutation", MUTATIONS)
    whole("population_size", 2)
    whole("generations", 0)
    whole("elites", 0)
    whole("checkpoint_every", 1)
    require("elites", given["elites"] < given["population_size"], "less than population_size")
    for name in ("max_features", "patience"):
        if given[name] is not None:
            whole(name, 1)
    for name in ("crossover_rate", "mutation_rate"):
        require(name, is_number(name) and 0 <= given[name] <= 1, "from 0 to 1")
    name = "validation_fraction"
    if given[name] is not None:
        holds = is_number(name) and 0 < given[name] < 1
        require(name, holds, "between 0 and 1, or None to score on the training rows")
    name = "mutation_scale"
    require(name, is_number(name) and 0 < given[name] < np.inf, "a positive number")
    name = "time_limit"
    require(name, given[name] is None or (is_number(name) and given[name] >= 0), "in seconds")
    require("decay", isinstance(given["decay"], bool | np.bool_), "True or False")
    if is_number("random_state", Integral):
        require("random_state", 0 <= given["random_state"] < 2**32, "from 0 to 2**32 - 1")
    else:
        holds = isinstance(given["random_state"], np.random.RandomState | None)
        require("random_state", holds, "a whole number, a RandomState or None")
    if given["n_jobs"] is not None:
        holds = is_number("n_jobs", Integral) and given["n_jobs"] != 0
        require("n_jobs", holds, "a number of workers, or -1 for all cores")
    if (path := given["checkpoint"]) is not None:
        holds = isinstance(path, str | PathLike) and not Path(path).expanduser().is_dir()
        require("checkpoint", holds, "the path of a file")
    if given["start"] is not None:
        require("start", isinstance(given["start"], Sized), "a list of names and rankings")
        require("max_features", given["max_features"] is not None, "set when start is given")
