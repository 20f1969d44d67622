"""Functions whose names do not fit their bodies."""
