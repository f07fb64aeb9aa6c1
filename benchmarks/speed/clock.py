"""Wall-clock seconds of commands and functions."""

import statistics
import subprocess
import sys
import timeit
from collections.abc import Callable, Mapping


def command(*words: object) -> Callable[[], object]:
    line = list(map(str, words))
    return lambda: subprocess.run(line, check=True, capture_output=True)


def geoglot_command(*words: object) -> Callable[[], object]:
    return command(sys.executable, "-m", "geoglot", *words)


def seconds(run: Callable[[], object], times: int = 1) -> float:
    return statistics.median(timeit.repeat(run, "gc.enable()", number=1, repeat=times))


def in_turn(runs: Mapping[str, Callable[[], object]], times: int) -> dict[str, float]:
    """Medians over rounds that alternate, after one round to warm up."""
    rounds = [{name: seconds(run) for name, run in runs.items()} for _ in range(times + 1)]
    return {name: statistics.median(each[name] for each in rounds[1:]) for name in runs}
