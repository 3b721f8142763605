"""Importing and exporting labels and tracks, and merging a colleague's project."""
