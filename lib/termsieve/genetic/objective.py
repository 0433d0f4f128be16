"""What the search maximises: a function of a mask's score and its size."""

import math
from collections.abc import Callable

Objective = Callable[[float, int], float]
OBJECTIVES = ("paper", "f1", "size")


def resolve_objective(objective: str | Objective, n_features: int) -> Objective:
    """The fitness of (score, size). An empty mask gets the worst, whatever the objective."""
    named: dict[str, Objective] = {
        "paper": lambda score, size: n_features / size + score,  # Eq. 14
        "f1": lambda score, size: score,
        "size": lambda score, size: n_features / size,
    }
    function = named[objective] if isinstance(objective, str) else objective

    def fitness(score: float, size: int) -> float:
        value = function(score, size) if size else -math.inf
        if not hasattr(value, "__float__") or math.isnan(value):
            raise ValueError(f"The objective returned {value!r} for score {score} and size {size}.")
        return float(value)

    return fitness
