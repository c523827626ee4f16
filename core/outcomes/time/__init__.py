"""Time to an event. At the horizon it is two classes, in which censoring weights each row."""
