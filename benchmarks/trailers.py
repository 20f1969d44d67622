"""Commit labels from the causes that developers name in `Fixes:` trailers."""

import re
import subprocess

TRAILER = re.compile(r"^\s*Fixes:\s+(?:commit\s+)?([0-9a-f]{7,40})\b", re.IGNORECASE | re.MULTILINE)
HABIT_BEGINS = 20  # trailers
YEAR = 365 * 86_400


def write_labels(repository, file):
    """Label the commits from the twentieth trailer until a year before the head, to let fixes come."""
    log = ["git", "-C", repository, "log", "--no-merges", "--reverse", "-z", "--format=%H %ct %B"]
    records = subprocess.run(log, capture_output=True, check=True).stdout.decode(errors="replace")
    commits = [record.split(" ", 2) for record in records.split("\0") if record]
    trailers = [(int(time), name.lower()) for _, time, text in commits for name in TRAILER.findall(text)]
    named = {name for _, name in trailers}
    first, last = trailers[HABIT_BEGINS - 1][0], int(commits[-1][1]) - YEAR
    rows = [
        f"{commit},{int(any(commit[:length] in named for length in range(7, 41)))}\n"
        for commit, time, _ in commits
        if first <= int(time) <= last
    ]
    file.write_text("commit,buggy\n" + "".join(rows))
