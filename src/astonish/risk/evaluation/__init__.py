"""Testing risk models on a repository's past."""
