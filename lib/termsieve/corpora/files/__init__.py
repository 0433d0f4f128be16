"""The reader's own corpus: CSV, TSV, JSON Lines, Parquet, folders and svmlight."""

from termsieve.corpora.files.documents import Documents, read_documents
from termsieve.corpora.files.source import CorpusFile

__all__ = ["CorpusFile", "Documents", "read_documents"]
