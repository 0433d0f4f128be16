"""All that a trained model needs to label new documents, and the files that hold it."""

import json
import os
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from string import ascii_lowercase, ascii_uppercase
from types import NoneType
from typing import Any, Self, get_args

import numpy as np
import pandas as pd
from scipy import sparse

from termsieve import __version__
from termsieve._files import require_plain_name, write_text
from termsieve._options import require_one_of, require_whole
from termsieve.classifier.inputs import column_names, without_frame
from termsieve.classifier.linear import (
    IDF_STEP,
    LEVELS,
    LabelCount,
    LinearModel,
    confidence,
    decide,
    levels_of,
)
from termsieve.corpora import Corpus
from termsieve.filters import as_counts
from termsieve.selection import LARGEST_FILE, saved_content
from termsieve.text import (
    TermCounter,
    analyser,
    count_terms,
    counter_from_json,
    counter_to_json,
    require_types,
)

NO_TERMS = "(none of the model's terms)"
NO_SUPPORT = "(no term speaks for it)"

VERSIONS = (1, 2)
LARGEST_NUMBER = 1e6  # far above any weight, and far below an overflow
_LETTERS = ascii_uppercase[::-1] + "0" + ascii_lowercase  # the levels from −26 to 26
_SAVED_TYPES: dict[str, tuple[type, ...]] = {
    "written_by": (str,),
    "training": (dict,),
    "preprocessing": (dict, NoneType),
    "width": (int, NoneType),
    "terms": (list, str),
}


@dataclass(frozen=True)
class Predictor:
    """Terms, weights and calibration."""

    terms: np.ndarray
    categories: np.ndarray
    linear: LinearModel
    sharpness: float
    sharpness_without_terms: float | None  # None in format 1, which treats such texts as any
    counter: TermCounter | None  # None if it was trained on counts
    width: int | None  # of those counts, if their columns had no names
    training: dict[str, Any]  # for the record
    format_1: dict[str, Any] | None = None  # a file whose exact weights format 2 cannot hold

    def vectors(self, X: Any, names: Any = None) -> sparse.csr_array:
        """Documents × the model's terms, weighted. `names` are those of the columns of counts."""
        if isinstance(X, Corpus):
            X, names = X.X, X.terms
        if self.counter is None:
            return self.linear.vectors(self._own_columns(X, names))
        columns = {term: column for column, term in enumerate(self.terms)}
        return self.linear.vectors(count_terms(self.counter, without_frame(X), columns))

    def logits(self, vectors: sparse.csr_array) -> np.ndarray:
        """Documents × categories: the margins, on the scale of the probabilities."""
        logits = self.sharpness * self.linear.margins(vectors)
        if self.sharpness_without_terms is not None:
            logits[np.diff(vectors.indptr) == 0] = (
                self.sharpness_without_terms * self.linear.guess()
            )
        return logits

    def answers(self, X: Any, names: Any = None) -> tuple[np.ndarray, pd.DataFrame]:
        """Documents × categories, True where given; and the table of `explain`."""
        X = without_frame(X)
        texts = X.X if isinstance(X, Corpus) else X
        if isinstance(texts, Iterator):  # they are read twice
            X = texts = list(texts)
        vectors, label_count = self.vectors(X, names), self.linear.label_count
        chosen = decide(logits := self.logits(vectors), label_count)
        predicted: Any = self.categories[chosen.argmax(axis=1)]
        if label_count != "one":
            predicted = [self.categories[row].tolist() for row in chosen]
        reasons, has_terms = self.linear.reasons(vectors, chosen), np.diff(vectors.indptr) > 0
        columns = {
            "predicted": predicted,
            "confidence": confidence(logits, label_count),
            "because": self.because(texts, reasons, has_terms),
        }
        return chosen, pd.DataFrame(columns)

    def explain(self, documents: Any, terms: Any = None) -> pd.DataFrame:
        """`predicted`, `confidence` and `because`, for texts or for counts of these `terms`."""
        return self.answers(documents, terms)[1]

    def because(self, texts: Any, reasons: np.ndarray, has_terms: np.ndarray) -> list[str]:
        """Each document's deciding terms, in its own words. A column of −1 stands for none."""
        found = [self.terms[row[row >= 0]].tolist() for row in reasons]
        if self.counter is not None:
            quotes = analyser(self.counter).quotes
            found = [
                terms and quotes(text, terms) for text, terms in zip(texts, found, strict=True)
            ]
        notes = np.where(has_terms, NO_SUPPORT, NO_TERMS).tolist()
        return [
            ", ".join(dict.fromkeys(words)) or note
            for words, note in zip(found, notes, strict=True)
        ]

    def table(self, forms: Mapping[str, Sequence[str]]) -> pd.DataFrame:
        """A row for each intercept, and for each weight of each form of a term."""
        weights, names = self.linear.coef_, self.categories.tolist()
        rows = [("", "", 0.0, *pair) for pair in zip(names, self.linear.intercept_, strict=True)]
        for term, idf, of_term in zip(self.terms, self.linear.idf_, weights.T, strict=True):
            # A term with no weight still adds to the length of a document.
            weighted = np.flatnonzero(of_term).tolist() or [0]
            rows += [(w, term, idf, names[c], of_term[c]) for w in forms[term] for c in weighted]
        return pd.DataFrame(rows, columns=["word", "term", "idf", "category", "weight"])

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write JSON, with a line for each key."""
        require_plain_name(path, "JSON", allowed={".json"})
        content = self.format_1 or self._format_2()
        text = "{\n" + ",\n".join(f'"{key}":{_json(content[key])}' for key in content) + "\n}\n"
        if len(text.encode()) > LARGEST_FILE:
            raise ValueError(f"The model is past the limit of {LARGEST_FILE:,} bytes. Lower k.")
        write_text(path, text)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read any format up to the newest."""
        advice = "`termsieve train --model` writes one."
        with saved_content(path, "model", VERSIONS, advice) as content:
            require_types(content, _SAVED_TYPES)
            is_first, settings = content["version"] == 1, content["preprocessing"]
            categories = _distinct(content["categories"], "categories", str | int | float)
            require_one_of("labels_a_document", content["labels_a_document"], get_args(LabelCount))
            linear = LinearModel(content["labels_a_document"])
            terms = (_read_format_1 if is_first else _read_format_2)(
                content, linear, len(categories)
            )
            sharpness = _above_zero(content, "sharpness")
            without_terms = None if is_first else _above_zero(content, "sharpness_without_terms")
            if settings is not None and is_first:
                settings = {"as_typed": False} | settings
            counter = None if settings is None else counter_from_json(settings)
            if (width := content["width"]) is not None:
                require_whole("its width", width)
        others = (counter, width, content["training"], content if is_first else None)
        return cls(terms, categories, linear, sharpness, without_terms, *others)

    def _format_2(self) -> dict[str, Any]:
        linear, terms = self.linear, self.terms.tolist()
        own = slice(int(linear.is_mirrored(len(self.categories))), None)
        return {
            "format": "termsieve-model",
            "version": 2,
            "written_by": f"termsieve {__version__}",
            "training": self.training,
            "preprocessing": None if self.counter is None else counter_to_json(self.counter),
            "width": self.width,
            "categories": self.categories.tolist(),
            "labels_a_document": linear.label_count,
            "sharpness": self.sharpness,
            "sharpness_without_terms": self.sharpness_without_terms,
            "terms": terms if any(" " in term for term in terms) else " ".join(terms),
            "idf": _as_letters(np.rint(linear.idf_ / IDF_STEP).astype(int)),
            "unit": linear.unit_,
            "weights": list(map(_as_letters, levels_of(linear.coef_[own], linear.unit_))),
            "intercepts": linear.intercept_[own].tolist(),
        }

    def _own_columns(self, X: Any, names: Any) -> sparse.csr_array:
        """Columns are matched by name, or by place if the model's had no names."""
        given = without_frame(X)
        is_column = isinstance(given, list | tuple) or getattr(given, "ndim", None) == 1
        if is_column and isinstance(next(iter(given), None), str):
            raise ValueError("This model was trained on counts, so it cannot read texts.")
        counts, is_frame = as_counts(X), isinstance(X, pd.DataFrame)
        names = X.columns if is_frame else names
        # A file of counts names its columns by their numbers, and so does such a model.
        is_numbered = (
            not is_frame and names is not None and all(map(str.isdecimal, map(str, names)))
        )
        if self.width and names is not None and not is_numbered:
            if any(isinstance(name, str) for name in names):
                warnings.warn(
                    "X has feature names, but TermClassifier was fitted without feature names",
                    stacklevel=5,
                )
            names = None
        if names is None and not self.width:
            raise ValueError("This model takes counts in named columns, as a Corpus has them.")
        if names is None and counts.shape[1] != self.width:
            raise ValueError(
                f"X has {counts.shape[1]} features, but TermClassifier is expecting {self.width} "
                "features as input."
            )
        places = pd.Index(column_names(names, counts.shape[1])).get_indexer(self.terms)
        absent = sparse.csr_array((counts.shape[0], 1))  # place −1 is this last column
        return sparse.hstack([counts, absent], format="csr")[:, places]


def _read_format_1(content: dict[str, Any], linear: LinearModel, n_categories: int) -> np.ndarray:
    """Give `linear` its numbers, and return the terms."""
    rows = content["terms"]
    terms = _distinct([row["term"] for row in rows], "terms", str)
    linear.idf_ = _numbers([row["idf"] for row in rows], "idf", terms.shape)
    weights = [row["weights"] for row in rows]
    linear.coef_ = _numbers(weights, "weights", (len(terms), n_categories)).T
    linear.intercept_ = _numbers(content["intercepts"], "intercepts", (n_categories,))
    return terms


def _read_format_2(content: dict[str, Any], linear: LinearModel, n_categories: int) -> np.ndarray:
    """Give `linear` its numbers, and return the terms."""
    given, rows = content["terms"], content["weights"]
    terms = _distinct(given.split(" ") if isinstance(given, str) else given, "terms", str)
    linear.idf_ = IDF_STEP * _from_letters(content["idf"], "idf", len(terms))
    if linear.idf_.min() <= 0:
        raise ValueError("its idf must have a small letter for each term")
    n_rows = n_categories - linear.is_mirrored(n_categories)
    if not isinstance(rows, list) or len(rows) != n_rows:
        raise ValueError(f"its weights must be a list of {n_rows:,}")
    levels = np.array([_from_letters(row, "weights", len(terms)) for row in rows])
    linear.unit_ = _above_zero(content, "unit")
    linear.set_weights(
        levels, _numbers(content["intercepts"], "intercepts", (n_rows,)), n_categories
    )
    return terms


def _as_letters(levels: np.ndarray) -> str:
    """a to z are 1 to 26, A to Z are −1 to −26, and a number is a run of so many zeros."""
    letters = "".join(_LETTERS[level + LEVELS] for level in levels.tolist())
    return re.sub("0+", lambda zeros: str(len(zeros[0])), letters)


def _from_letters(text: Any, what: str, length: int) -> np.ndarray:
    parts = re.findall("[0-9]{1,9}|.", text, re.DOTALL) if isinstance(text, str) else ["?"]
    runs = [int(part) if "0" <= part[0] <= "9" else 1 for part in parts]
    places = [LEVELS if "0" <= part[0] <= "9" else _LETTERS.find(part) for part in parts]
    if sum(runs) != length or -1 in places:
        raise ValueError(f"the letters of its {what} do not match its {length:,} terms")
    return np.repeat(np.array(places, np.int16) - LEVELS, runs)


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
    is_whole = numbers.shape == shape and {*map(type, numbers.flat)} <= {int, float}
    if not is_whole or not (np.abs(numbers.astype(float)) < LARGEST_NUMBER).all():
        raise ValueError(f"the numbers of its {what} are too few, too many or out of range")
    return numbers.astype(float)


def _above_zero(content: dict[str, Any], key: str) -> float:
    if (number := float(_numbers(content[key], key, ()))) <= 0:
        raise ValueError(f"its {key} must be above zero")
    return number
