"""The selectors side by side."""
