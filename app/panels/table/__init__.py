"""All of the project's labels in one table."""
