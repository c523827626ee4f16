"""Held-out results in words, figures and tables."""
