"""The reader's own corpus: tables, folders and files of counts, behind one reader."""

from termsieve.corpora.files.documents import read_documents
from termsieve.corpora.files.source import CorpusFile

__all__ = ["CorpusFile", "read_documents"]
