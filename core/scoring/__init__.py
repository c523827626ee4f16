"""A saved model meets a new file or patient: matching, units and predictions."""
