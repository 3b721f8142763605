"""Putting a take on a character, and making it ready for a game engine."""
