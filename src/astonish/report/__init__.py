"""Findings and tables, for people and for programs."""
