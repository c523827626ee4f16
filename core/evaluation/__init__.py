"""Held-out quality, defined once for every study."""
