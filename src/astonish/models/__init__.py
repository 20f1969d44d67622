"""Count models of code."""
