"""From texts to counts: words, stop words, stems and n-grams."""

from termsieve.text.counter import TermCounter, analyser, count_terms, tally_for
from termsieve.text.settings import counter_from_json, counter_to_json
from termsieve.text.stop_lists import LANGUAGES, StopWords, listed_words
from termsieve.text.tally import LONGEST_NGRAM, Numbering, Tally, in_columns, stacked
from termsieve.text.vocabulary import Vocabulary, frequent_enough, none_frequent_enough
from termsieve.text.word_counts import conflate, count_words
from termsieve.text.words import batches, fold

__all__ = ["TermCounter", "conflate", "count_words"]
