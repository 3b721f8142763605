"""Widgets and styling that know nothing of the session."""
