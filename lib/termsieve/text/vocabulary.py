"""The old spelling of `frequent_columns`, until its last two users have changed."""

import numpy as np

from termsieve.text.tally import _frequent


def frequent_enough(frequency: np.ndarray, n: int, min_df: float, max_df: float) -> np.ndarray:
    return _frequent(frequency, n, min_df, max_df)


none_frequent_enough = ValueError  # never reached, since the cut now raises by itself
