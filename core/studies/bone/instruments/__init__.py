"""Spectra and images: their materials, and their variables."""
