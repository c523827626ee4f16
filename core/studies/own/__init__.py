"""A researcher's own study: any table, and any learner that suits its outcome."""
