"""Posing a skinned body from a Motion, and rendering it without a window."""
