"""How many cores this process may use, which under a scheduler is fewer than the machine has."""

import os
import sys


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
