"""What the benchmarks share."""

import os
import subprocess
import tempfile
import time
from contextlib import suppress

import psutil


def timed(work, *arguments):
    start = time.perf_counter()
    result = work(*arguments)
    return time.perf_counter() - start, result


def watched(command, **variables):
    """Seconds, the peak in MB of the resident memory of all its processes together, and its output."""
    with tempfile.TemporaryFile() as output:
        start, peak = time.perf_counter(), 0
        run = psutil.Popen(list(map(str, command)), env=os.environ | variables, stdout=output)
        while run.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(p.memory_info().rss for p in [run, *run.children(recursive=True)]))
            with suppress(psutil.TimeoutExpired):
                if run.wait(0.05):
                    raise subprocess.CalledProcessError(run.returncode, command)
        seconds = time.perf_counter() - start
        output.seek(0)
        return seconds, peak / 1e6, output.read().decode()
