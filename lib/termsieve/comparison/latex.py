"""Tables for print. They compile under pdfLaTeX with booktabs alone, whatever their text is."""

import re
import unicodedata
from itertools import groupby

import numpy as np
import pandas as pd

_GREEK = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho "
    "varsigma sigma tau upsilon varphi chi psi omega"
)
_SIGNS = (
    "ΓGamma ΔDelta ΘTheta ΛLambda ΞXi ΠPi ΣSigma ΥUpsilon ΦPhi ΨPsi ΩOmega ϑvartheta ϕphi ϵepsilon "
    "ℓell ∑sum ∏prod √surd ∞infty ∂partial ∇nabla ∆Delta ∗ast ∘circ ⋅cdot ≈approx ≠neq ≤leq ≥geq "
    "≡equiv ∝propto ∼sim ∈in ⊂subset ∩cap ∪cup ∧wedge ∨vee ⊕oplus ⊗otimes ←leftarrow →rightarrow "
    "↑uparrow ↓downarrow ↔leftrightarrow ⇒Rightarrow ′prime"
)
_SPELLINGS = (
    {chr(code): rf"$\{name}$" for code, name in enumerate(_GREEK.split(), ord("α"))}
    | {sign[0]: rf"$\{sign[1:]}$" for sign in _SIGNS.split()}
    | dict(zip("οΑΒΕΖΗΙΚΜΝΟΡΤΧ", "oABEZHIKMNOPTX", strict=True))  # TeX takes the Latin letters
    | {sign: "\\" + sign for sign in "&%$#_{}"}
    | {"\\": r"\textbackslash ", "~": r"\textasciitilde ", "^": r"\textasciicircum "}
    | {"<": r"\textless ", ">": r"\textgreater ", "|": r"\textbar ", "−": "$-$"}
    | {"[": "{[}", "*": "{*}"}  # after the end of a row they would belong to its \\
)
# What pdfLaTeX sets by itself: Latin letters and signs, but for those that its default fonts lack.
_AS_TYPED = re.compile(r"(?![¹²³«»ÐðÞþĄąđĐĘęĦħĮįĸĿŀŉŊŋŦŧŲųſ])[ -~¡-ž–—‘’“”†‡•…‰€]")
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030c", "`'^~=u.\"v", strict=True)
)
_RAISED = {"<super>": "textsuperscript", "<sub>": "textsubscript"}
# pdfLaTeX has no font for most scripts, so it gets code points. XeLaTeX and LuaLaTeX get the text.
_OTHER_SCRIPTS = r"\providecommand{\unicodetext}[2]{\ifdefined\Umathchar #1\else #2\fi}"


def flat(frame: pd.DataFrame) -> pd.DataFrame:
    """One header row and no index, as a CSV file has."""
    table = frame.set_axis([_joined(column) for column in frame.columns], axis="columns")
    unnamed = frame.index.names == [None] and pd.api.types.is_integer_dtype(frame.index)
    return table.reset_index(drop=unnamed)


def to_latex(
    frame: pd.DataFrame,
    bold: pd.DataFrame | None = None,
    after: pd.DataFrame | None = None,
    decimals: int | None = None,
) -> str:
    """A booktabs `tabular`, with all text escaped.

    A cell is in bold where `bold` is true, and is followed by the LaTeX in `after`. Both have the
    frame's rows. By default a column of numbers shows as many decimals as it needs.
    """
    table = flat(frame)
    columns = [column for _, column in table.items()]
    cells = np.array([_texts(column, decimals) for column in columns], dtype=object).T
    values = cells[:, len(columns) - frame.shape[1] :]
    if bold is not None:
        bold = bold.reindex(columns=frame.columns, fill_value=False)
        values[:] = np.where(bold, r"\bfseries " + values, values)
    if after is not None:
        values += after.to_numpy(object)
    sides = "".join("r" if pd.api.types.is_numeric_dtype(column) else "l" for column in columns)
    header, *rows = (" & ".join(row) + r" \\" for row in [map(_escaped, table.columns), *cells])
    lines = [rf"\begin{{tabular}}{{{sides}}}", r"\toprule", header, r"\midrule", *rows]
    text = "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""])
    return f"{_OTHER_SCRIPTS}%\n{text}" if r"\unicodetext" in text else text


def _texts(column: pd.Series, decimals: int | None) -> list[str]:
    if not pd.api.types.is_float_dtype(column):
        return [
            "" if missing else _escaped(v) for v, missing in zip(column, column.isna(), strict=True)
        ]
    if decimals is None:  # the fewest, up to six, that show rounded numbers whole
        decimals = next(
            (n for n in range(6) if not ((column.round(n) - column).abs() > 1e-9).any()), 6
        )
    return ["" if pd.isna(value) else f"{value:.{max(decimals, 0)}f}" for value in column]


def _escaped(value: object) -> str:
    text = unicodedata.normalize("NFC", re.sub(r"[\s\x00-\x1f\x7f-\x9f]", " ", str(value)))
    parts = []
    for is_foreign, run in groupby(text, lambda sign: _spelling(sign) is None):
        signs = "".join(run)
        if is_foreign:
            points = " ".join(f"U+{ord(sign):04X}" for sign in signs)
            parts.append(rf"\unicodetext{{{signs}}}{{{points}}}")
        else:
            parts += [_spelling(sign) or "" for sign in signs]
    return "".join(parts)


def _spelling(sign: str) -> str | None:
    """LaTeX for one character, from its parts if it has any; None if pdfLaTeX cannot set it."""
    if sign in _SPELLINGS or _AS_TYPED.match(sign):
        return _SPELLINGS.get(sign, sign)
    letter, *marks = list(unicodedata.normalize("NFD", sign))
    if marks and (spelt := _spelling(letter)) and all(mark in _ACCENTS for mark in marks):
        return "".join(rf"\{_ACCENTS[mark]}{{" for mark in marks[::-1]) + spelt + "}" * len(marks)
    plain = unicodedata.normalize("NFKC", sign)  # such as 2 for ₂, or fi for ﬁ
    if plain == sign or None in map(_spelling, plain):
        return None
    command = _RAISED.get(unicodedata.decomposition(sign).partition(" ")[0])
    return rf"\{command}{{{_escaped(plain)}}}" if command else _escaped(plain)


def _joined(column: object) -> str:
    parts = column if isinstance(column, tuple) else (column,)
    return " ".join(str(part) for part in parts).strip()
