"""Compiled kernels that train linear models."""
