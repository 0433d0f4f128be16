import numpy as np
import pytest

from termsieve import load_corpus
from termsieve.text.porter import porter_stem

nltk_stem = pytest.importorskip("nltk.stem.porter").PorterStemmer().stem

ENDINGS = """ational tional enci anci izer bli alli entli eli ousli ization ation ator alism iveness
fulness ousness aliti iviti biliti fulli logi icate ative alize iciti ical ful ness al ance ence er
ic able ible ant ement ment ent ion ou ism ate iti ous ive ize ed ing eed ied ies sses ll at bl iz
ly sky dying inning news"""


def differences(words):
    return {word: porter_stem(word) for word in words if porter_stem(word) != nltk_stem(word)}


@pytest.mark.slow
def test_the_stems_of_the_bundled_corpus_are_nltks():
    assert differences(load_corpus("reuters", stop_words=None, stemmer=None).terms) == {}


def test_the_stems_of_made_up_words_are_nltks():
    rng, pieces = np.random.default_rng(0), np.array([*ENDINGS.split(), *"aeouyybtlswxzéI1" * 4])
    drawn = rng.choice(pieces, (20_000, 4)).tolist()
    assert differences({"".join(row[: 1 + i % 4]) for i, row in enumerate(drawn)}) == {}
