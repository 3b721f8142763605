"""The picture of the take."""
