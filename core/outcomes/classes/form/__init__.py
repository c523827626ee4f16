"""A classifier's form."""
