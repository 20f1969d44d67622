"""SZZ: from a fix, back through the origins of its lines, to the commits that induced it."""
