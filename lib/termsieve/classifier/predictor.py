"""All that a trained model needs to label new documents, and the file that holds it."""

import json
import os
from dataclasses import dataclass
from typing import Any, Self, get_args

import numpy as np
import pandas as pd
from scipy import sparse

from termsieve import __version__
from termsieve._files import require_plain_name, write_text
from termsieve.classifier.inputs import column_names
from termsieve.classifier.linear import LabelCount, LinearModel, confidence, decide, deciding_terms
from termsieve.corpora import Corpus
from termsieve.filters import as_counts
from termsieve.selection import LARGEST_FILE, saved_content
from termsieve.text import TermCounter, count_terms, counter_from_json, counter_to_json

VERSION = 1
LARGEST_NUMBER = 1e6  # far above any weight, and far below an overflow


@dataclass(frozen=True)
class Predictor:
    """Terms, weights and calibration."""

    terms: np.ndarray
    categories: np.ndarray
    linear: LinearModel
    sharpness: float
    counter: TermCounter | None  # None if it was trained on counts
    width: int | None  # of those counts, if their columns had no names
    training: dict[str, Any]  # for the record

    def vectors(self, X: Any) -> sparse.csr_array:
        """Documents × the model's terms, weighted."""
        names = X.terms if isinstance(X, Corpus) else getattr(X, "columns", None)
        X = X.X if isinstance(X, Corpus) else X
        if self.counter is not None:
            columns = {term: column for column, term in enumerate(self.terms)}
            return self.linear.vectors(count_terms(self.counter, X, columns))
        if np.ndim(X) != 2:
            raise ValueError("This model was trained on counts, so it cannot read texts.")
        return self.vectors_of_counts(as_counts(X), names)

    def vectors_of_counts(self, counts: sparse.csr_array, names: Any) -> sparse.csr_array:
        """Columns are matched by name, or by place if neither side names them."""
        if names is None and counts.shape[1] != self.width:
            wanted = f"{self.width:,} columns" if self.width else "named columns, as a Corpus has"
            raise ValueError(f"This model takes counts in {wanted}; these have {counts.shape[1]}.")
        places = pd.Index(column_names(names, counts.shape[1])).get_indexer(self.terms)
        absent = sparse.csr_array((counts.shape[0], 1))  # place −1 is this last column
        return self.linear.vectors(sparse.hstack([counts, absent], format="csr")[:, places])

    def answers(self, vectors: sparse.csr_array) -> tuple[np.ndarray, pd.DataFrame]:
        """Documents × categories, True where given; and `predicted`, `confidence`, `because`."""
        margins, label_count = self.linear.margins(vectors), self.linear.label_count
        chosen = decide(margins, label_count)
        predicted: Any = self.categories[chosen.argmax(axis=1)]
        if label_count != "one":
            predicted = [self.categories[row].tolist() for row in chosen]
        columns = {
            "predicted": predicted,
            "confidence": confidence(self.sharpness * margins, label_count),
            "because": deciding_terms(self.linear, vectors, chosen, self.terms),
        }
        return chosen, pd.DataFrame(columns)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the newest format, with a line for each key and for each term."""
        require_plain_name(path, "JSON", allowed={".json"})
        head = {
            "format": "termsieve-model",
            "version": VERSION,
            "written_by": f"termsieve {__version__}",
            "training": self.training,
            "preprocessing": None if self.counter is None else counter_to_json(self.counter),
            "width": self.width,
            "categories": self.categories.tolist(),
            "labels_a_document": self.linear.label_count,
            "sharpness": self.sharpness,
            "intercepts": self.linear.intercept_.tolist(),
        }
        lines = [f'"{key}":{_json(value)},' for key, value in head.items()]
        terms = ",\n".join(
            _json({"term": term, "idf": idf, "weights": weights})
            for term, idf, weights in zip(
                self.terms, self.linear.idf_.tolist(), self.linear.coef_.T.tolist(), strict=True
            )
        )
        text = "\n".join(["{", *lines, '"terms":[', terms, "]}\n"])
        if len(text.encode()) > LARGEST_FILE:
            raise ValueError(f"The model is past the limit of {LARGEST_FILE:,} bytes. Lower k.")
        write_text(path, text)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read any format up to the newest."""
        advice = "`termsieve train --model` writes one."
        with saved_content(path, "model", (VERSION,), advice) as content:
            rows, settings = content["terms"], content["preprocessing"]
            terms = _distinct([row["term"] for row in rows], "terms", str)
            categories = _distinct(content["categories"], "categories", str | int | float)
            if content["labels_a_document"] not in get_args(LabelCount):
                raise ValueError(f"labels_a_document must be one of {get_args(LabelCount)}")
            linear = LinearModel(content["labels_a_document"])
            k, n = len(terms), len(categories)
            linear.idf_ = _numbers([row["idf"] for row in rows], "idf", (k,))
            linear.coef_ = _numbers([row["weights"] for row in rows], "weights", (k, n)).T
            linear.intercept_ = _numbers(content["intercepts"], "intercepts", (n,))
            if (sharpness := float(_numbers(content["sharpness"], "sharpness", ()))) <= 0:
                raise ValueError("its sharpness must be above zero")
            counter = None if settings is None else counter_from_json(settings)
            width = None if content["width"] is None else int(content["width"])
            training = dict(content["training"])
        return cls(terms, categories, linear, sharpness, counter, width, training)


def _json(value: object) -> str:
    def plain(other: Any) -> Any:
        if isinstance(other, np.generic):
            return other.item()
        raise ValueError(f"A saved model holds only texts and numbers, not {other!r:.60}.")

    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=plain)


def _distinct(values: Any, what: str, kind: Any) -> np.ndarray:
    is_list = isinstance(values, list) and all(isinstance(value, kind) for value in values)
    if not is_list or not values or len(set(values)) < len(values):
        raise ValueError(f"its {what} must be a list of distinct names")
    return pd.Index(values).to_numpy()


def _numbers(values: Any, what: str, shape: tuple[int, ...]) -> np.ndarray:
    numbers = np.array(values, dtype=object)
    if numbers.shape != shape or not (np.abs(numbers.astype(float)) < LARGEST_NUMBER).all():
        raise ValueError(f"the numbers of its {what} are too few, too many or out of range")
    return numbers.astype(float)
