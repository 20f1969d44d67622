"""`compare`: whether one body of code is more natural than another."""
