"""How good held-out probabilities are: numbers only."""
