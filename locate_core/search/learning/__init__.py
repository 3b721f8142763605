"""Making the two search models: `python -m locate_core.search.learning --help`."""
