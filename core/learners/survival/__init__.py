"""Learners of the time to an event. Time is counted in horizons."""
