"""Terms that may tell how a corpus was collected, and not what its documents are about."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex
from scipy import sparse

from termsieve.text import TermCounter

ADDRESSES, REPEATED_LINES, FEW_GROUPS = "addresses", "repeated lines", "few groups"

MOSTLY = 0.5
MANY_DOCUMENTS = 5
# Two of a term's documents share a group this often if one group holds half of them, or if four
# groups hold them all.
SAME_GROUP = 0.25
# A category that comes from few groups does not make all of its terms suspect.
TIMES_THE_CATEGORY = 2

_MAIL = r"[\w.+%!=-]*@[\w-]+(?:\.[\w-]+)*"  # a handle, such as @name, too
_ADDRESS = "|".join(
    [
        rf"""(?:"[^"\n]{{1,60}}" ?|(?:\p{{Lu}}[\pL.'-]* ){{1,4}})<{_MAIL}>""",  # Name <address>
        rf"{_MAIL}(?: ?\([^()\n]*\))?",  # address (Name)
        r"(?:(?:https?|ftp)://|www\.)[!-~]+",
        r"(?:[\w-]+\.)+(?:com|org|net|edu|gov)\b",
    ]
)
# These parts of an address name no source. Nor do a sign, a digit or a country's two letters.
_IN_ANY_ADDRESS = {
    *("http", "https", "ftp", "www", "mailto", "htm", "html", "php", "asp", "aspx"),
    *("com", "org", "net", "edu", "gov", "mil", "biz", "info"),
}
_WORD = regex.compile(r"\w+").findall
_QUOTATION_MARKS = ">|: \t"


def suspects_in_text(
    texts: Sequence[str], counts: sparse.csr_array, counter: TermCounter
) -> np.ndarray:
    """For each column of a fitted counter's `counts`, why it is suspect, or "".

    A term is suspect if most of its documents hold it only in addresses and repeated lines, and
    it can name a source.
    """
    present = counts > 0

    def lost(rest: Sequence[str]) -> np.ndarray:
        return (present > (counter.transform(rest) > 0)).sum(axis=0)

    in_either = lost(without_addresses(without_repeated_lines(texts)))
    in_addresses = lost(without_addresses(texts))
    place = np.where(in_addresses > MOSTLY * in_either, ADDRESSES, REPEATED_LINES)
    is_suspect = in_either > MOSTLY * present.sum(axis=0)
    is_suspect[is_suspect] = list(map(_can_name_a_source, counter.readable_terms_[is_suspect]))
    return np.where(is_suspect, place, "").astype(object)


def suspects_in_groups(
    counts: sparse.csr_array, membership: np.ndarray, group_of: np.ndarray
) -> np.ndarray:
    """For each column, whether its documents come from few groups, even for their category."""
    in_group = sparse.csr_array((np.ones(len(group_of)), (group_of, np.arange(len(group_of)))))
    present = (counts > 0).astype(float)
    members = sparse.csr_array(membership, dtype=float)
    commonest_category = (members.T @ present).argmax(axis=0)
    usual = _same_group(in_group @ members)[commonest_category]
    bar = np.maximum(SAME_GROUP, TIMES_THE_CATEGORY * usual)
    return (present.sum(axis=0) >= MANY_DOCUMENTS) & (_same_group(in_group @ present) >= bar)


def without_addresses(texts: Sequence[str]) -> list[str]:
    """The texts without mail and web addresses, and without the names beside mail addresses."""
    # Arrow's regular expressions take linear time on any text.
    valid = pa.array([text.encode(errors="replace") for text in texts], pa.large_string())
    return pc.replace_substring_regex(valid, _ADDRESS, " ").to_pylist()


def without_repeated_lines(texts: Sequence[str]) -> list[str]:
    """The texts without the lines that many of them share. Copies of a text count once."""
    holders = Counter(line for text in set(texts) for line in set(_lines(text)))
    return [
        "\n".join(line for line in _lines(text) if holders[line] < MANY_DOCUMENTS) for text in texts
    ]


def _can_name_a_source(readable: str) -> bool:
    # Two Chinese characters can be a whole name.
    return any(len(word.encode()) > 2 and word not in _IN_ANY_ADDRESS for word in _WORD(readable))


def _lines(text: str) -> list[str]:
    return [line.strip(_QUOTATION_MARKS) for line in text.splitlines()]


def _same_group(by_group: sparse.csr_array) -> np.ndarray:
    """From groups × columns of document counts: the chance that two documents share a group."""
    documents = by_group.sum(axis=0)
    pairs_within = (by_group * by_group).sum(axis=0) - documents
    return pairs_within / np.maximum(documents * (documents - 1), 1)
