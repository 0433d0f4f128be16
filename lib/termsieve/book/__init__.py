"""What serves the notebooks alone."""

from termsieve.book.book import Book

__all__ = ["Book"]
