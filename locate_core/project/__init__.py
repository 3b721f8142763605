"""A project: clips, their labels and proposals, and the vocabulary, in one SQLite file."""
