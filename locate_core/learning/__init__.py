"""Learning a project's own classes from its labels, at once and with no training run."""
