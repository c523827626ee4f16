"""Spectra and images: reading them, matching them to materials, and their variables."""
