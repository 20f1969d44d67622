"""A repository as git has it: commits, diffs between trees, settings, and what to review."""
