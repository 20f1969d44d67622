"""Layout against meaning: which tokens a formatter may add, drop or respell, and which spaces count."""
