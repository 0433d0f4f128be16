"""Feature selection for text classification."""
