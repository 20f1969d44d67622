"""Trees to control flow, data flow and calls."""
