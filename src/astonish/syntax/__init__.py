"""From bytes to flat trees, tokens and functions."""
