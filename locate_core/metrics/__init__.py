"""How good a set of predicted spans is."""
