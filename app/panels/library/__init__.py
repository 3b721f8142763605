"""The project's clips."""
