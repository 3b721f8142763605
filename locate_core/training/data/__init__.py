"""From labelled takes to batches: where they come from, and how they are varied."""
