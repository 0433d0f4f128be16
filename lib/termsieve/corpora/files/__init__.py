"""The reader's own corpus: tables, folders and files of counts, behind one reader."""

from termsieve.corpora.files.census import warn_of_slips
from termsieve.corpora.files.documents import read_documents
from termsieve.corpora.files.features import FeatureTally
from termsieve.corpora.files.frames import read_frame
from termsieve.corpora.files.labels import membership_of
from termsieve.corpora.files.layout import Columns, Layout
from termsieve.corpora.files.lines import read_lines
from termsieve.corpora.files.records import check_columns, records_of
from termsieve.corpora.files.source import CorpusFile, Table, as_source

__all__ = ["CorpusFile", "read_documents"]
