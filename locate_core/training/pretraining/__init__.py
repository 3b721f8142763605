"""Making the shipped models, from the public data that each may learn from."""
