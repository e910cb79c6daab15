"""Runs a command, and prints its seconds and its peak memory in MB.

A child's peak starts from its parent's, so the parent must be this small process.
"""

import resource
import subprocess
import sys
import time

if __name__ == "__main__":
    began_s = time.perf_counter()
    done = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL)
    seconds = time.perf_counter() - began_s
    print(seconds, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
    sys.exit(done.returncode)
