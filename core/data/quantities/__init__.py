"""Measurements, the papers' variables, and their units."""
