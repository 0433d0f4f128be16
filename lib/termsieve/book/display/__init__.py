"""Figures and tables as the notebooks show them."""
