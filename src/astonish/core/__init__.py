"""Errors, limits, git, the cache, parallel jobs, findings and tables."""
