"""What only the bone study's page has."""
