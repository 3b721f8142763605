"""The training panel: choosing a run, watching it, and judging the result."""
