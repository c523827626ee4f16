"""What fitted learners show of themselves."""
