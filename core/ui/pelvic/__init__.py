"""What only the pelvic study's page has."""
