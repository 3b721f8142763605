"""From a subject to the rows of numbers that a network reads, by named extractors."""
