"""Which commits are fixes, by their messages, the settings and trackers."""
