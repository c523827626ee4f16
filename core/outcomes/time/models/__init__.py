"""What each learner of times has to show of itself."""
