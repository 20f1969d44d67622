"""A history as tables for researchers."""
