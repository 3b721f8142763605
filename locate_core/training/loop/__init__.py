"""The one training loop, with its optimiser and its objective."""
