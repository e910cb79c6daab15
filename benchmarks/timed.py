"""Runs a command, and prints its seconds and its peak memory in MB.

A child's peak starts from its parent's, so the parent must be this small process.
"""

import os
import resource
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path


def memory_together_kb(session: int) -> int:
    """Of a command and its workers. A page that they share counts once."""
    total = 0
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError, IndexError):  # it has just ended
            if os.getsid(int(process.name)) == session:
                total += int((process / "smaps_rollup").read_text().partition("Pss:")[2].split()[0])
    return total


if __name__ == "__main__":
    began_s, peak_kb = time.perf_counter(), 0
    command = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL, start_new_session=True)
    while os.environ.get("COUNT_WORKERS") and command.poll() is None:  # it costs some time
        peak_kb = max(peak_kb, memory_together_kb(command.pid))
        time.sleep(0.05)
    status, seconds = command.wait(), time.perf_counter() - began_s
    print(seconds, max(peak_kb, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss) / 1024)
    sys.exit(status)
