"""Cross-entropy, Zipf fits, redundancy and corpus statistics."""
