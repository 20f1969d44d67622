"""From two blobs to an edit: what was written, removed and moved."""
