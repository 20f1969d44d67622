"""Help while writing code."""
