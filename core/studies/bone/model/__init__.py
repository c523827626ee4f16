"""A number with its spread between replicates, for the bone study."""
