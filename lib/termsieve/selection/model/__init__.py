"""A classifier of raw text on a few terms: training, saving, explaining and reporting it."""
