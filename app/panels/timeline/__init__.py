"""Labels and proposals along the take's time."""
