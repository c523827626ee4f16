"""The follow-up as it stands, before any model."""
