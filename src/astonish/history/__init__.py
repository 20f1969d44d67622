"""From git to changes, line origins, fixes and the commits that induced them."""
