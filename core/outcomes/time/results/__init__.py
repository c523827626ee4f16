"""What the held-out results of a time to an event add to those of two classes."""
