"""Skinned bodies, and posing them from a Motion."""
