"""A classifier as it is saved, and as it meets new patients."""
