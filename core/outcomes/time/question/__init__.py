"""How a table is read as a time to an event, and what is refused or asked."""
