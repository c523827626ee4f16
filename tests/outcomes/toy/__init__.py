"""A toy kind of outcome: a count, predicted by Poisson regression. This folder is all of it."""
