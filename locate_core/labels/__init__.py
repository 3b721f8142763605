"""Labelled spans of time, and the files that carry them."""
