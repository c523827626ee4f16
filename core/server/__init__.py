"""The web server round the pages: who may reach what, and the forms."""
