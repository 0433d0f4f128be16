"""How a model did on documents that it had not seen."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from termsieve.classifier.linear import NO_TERMS
from termsieve.measures import category_f1_of, f1_of

BANDS = 10
SHOWN_A_CATEGORY = 3
OPENING_CHARACTERS = 200


@dataclass(frozen=True, repr=False)
class Assessment:
    """F1, calibration and mistakes. All shares are in percent."""

    documents: int
    without_terms: int
    macro_f1: float
    micro_f1: float
    accuracy: float  # with several labels, the share of documents whose whole set is right
    calibration_error: float  # the mean gap between confidence and accuracy, over ten bands
    reliability: pd.DataFrame
    by_category: pd.DataFrame

    @classmethod
    def of(
        cls,
        truth: np.ndarray,
        chosen: np.ndarray,
        categories: np.ndarray,
        answers: pd.DataFrame,
        texts: np.ndarray | None,
    ) -> Self:
        """From two boolean documents × categories matrices, and `confidence` and `because`."""
        totals, right = totals_of(truth, chosen), (truth == chosen).all(axis=1)
        hits, claims, members = totals
        reliability = _reliability(answers["confidence"].to_numpy(), right)
        gaps = (reliability["confidence"] - reliability["right"]).abs()
        by_category = pd.DataFrame(
            {
                "category": categories,
                "documents": members,
                "precision": 100 * hits / np.maximum(claims, 1),
                "recall": 100 * hits / np.maximum(members, 1),
                "f1": 100 * category_f1_of(totals),
                "missed": members - hits,
                "false_alarms": claims - hits,
            }
        )
        taken_for, mistakes = [], []
        for missed in map(np.flatnonzero, (truth & ~chosen).T):
            wrong = pd.Series((chosen[missed] & ~truth[missed]).sum(axis=0), categories)
            taken_for.append(list(wrong[wrong > 0].nlargest(SHOWN_A_CATEGORY).items()))
            surest = answers.iloc[missed].nlargest(SHOWN_A_CATEGORY, "confidence")
            mistakes.append(
                [
                    answer
                    | {"document": row, "predicted": categories[chosen[row]].tolist()}
                    | {"opening": "" if texts is None else _opening(texts[row])}
                    for row, answer in surest.to_dict("index").items()
                ]
            )
        return cls(
            documents=len(truth),
            without_terms=int((answers["because"] == NO_TERMS).sum()),
            macro_f1=float(100 * f1_of(totals, "macro_f1")),
            micro_f1=float(100 * f1_of(totals, "micro_f1")),
            accuracy=100 * float(right.mean()),
            calibration_error=float(np.average(gaps, weights=reliability["documents"])),
            reliability=reliability,
            by_category=by_category.assign(taken_for=taken_for, mistakes=mistakes),
        )

    def __repr__(self) -> str:
        return (
            f"{self.documents:,} documents: macro F1 {self.macro_f1:.1f}%, micro F1 "
            f"{self.micro_f1:.1f}%, calibration error {self.calibration_error:.1f} points"
        )


def totals_of(truth: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """3 × categories: hits, predictions and members, as the measures take them."""
    return np.array([part.sum(axis=0) for part in (truth & chosen, chosen, truth)])


def _reliability(confidence: np.ndarray, right: np.ndarray) -> pd.DataFrame:
    low = np.minimum((BANDS * confidence).astype(int), BANDS - 1) * (100 // BANDS)
    bands = pd.DataFrame({"confidence": 100 * confidence, "right": 100 * right}).groupby(low)
    table = bands.mean().assign(documents=bands.size()).reset_index(names="low")
    table["high"] = table["low"] + 100 // BANDS
    return table[["low", "high", "documents", "confidence", "right"]]


def _opening(text: str) -> str:
    return text[:OPENING_CHARACTERS] + "…" * (len(text) > OPENING_CHARACTERS)
