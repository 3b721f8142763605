"""Video with boxes: showing it, editing tracks, and finding actors."""
