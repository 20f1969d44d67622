"""SZZ: from a fix, back through the origins of its lines, to the commits that induced it.

The steps, in order:

1. `file_versions` links each version of a file to those in its commit's parents.
2. `line_origins` finds the version that wrote each line.
3. `line_history` follows a line back through each commit that rewrote or moved it.
4. `gathering` collects the evidence around a fix, with `undone_deletions` and `line_successors`.
5. `ranking` weighs that evidence into `causes`.
6. `explaining` shows a cause's lines to a reader.

`inducing` runs the steps for each variant, and `commands` holds the public functions.
"""
