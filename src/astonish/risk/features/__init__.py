"""What is measured of a change and of its lines."""
