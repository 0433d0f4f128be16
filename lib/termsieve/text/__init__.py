"""From texts to counts: words, stop words, stems and n-grams."""

from termsieve.text.counter import TermCounter
from termsieve.text.word_counts import conflate, count_words

__all__ = ["TermCounter", "conflate", "count_words"]
