"""The terms in which each language's file describes it."""
