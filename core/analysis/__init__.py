"""A cohort, settings and learners -> a result, for any kind of outcome."""
