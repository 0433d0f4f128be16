"""Çatak's paper: its searches, its tables and its claims."""
