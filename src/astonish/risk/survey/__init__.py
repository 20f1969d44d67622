"""A whole history's risk, for the report."""
