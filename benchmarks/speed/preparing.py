"""`prepare` on raw gzipped tweets, beside a plain Beam job and beside only parsing them."""

import sys
from functools import partial
from pathlib import Path

import geoglot
from benchmarks.scaling import tweet_halves, write_input
from benchmarks.speed.clock import command, geoglot_command, seconds
from benchmarks.speed.reading import count_with_standard_library
from benchmarks.tables import print_table

SIZES = (1, 1000, 1_000_000)
MOST_FOR_PLAIN = 20_000  # its time for more is extrapolated, with its start-up counted once


def run(data: Path, work: Path) -> None:
    tweets = list(tweet_halves([str(data / "world/train")]))

    def folder_of(size: int) -> Path:
        return write_input(tweets, size, work / str(size), workers=min(size, 2))[0].parent

    def plain(size: int) -> float:
        job = "benchmarks.speed.plain_prepare", folder_of(size) / "*.gz", work / f"plain-{size}"
        return seconds(command(sys.executable, "-m", *job))

    start_up, rows = plain(1), []
    for size in SIZES:
        folder, out, timed = folder_of(size), work / "dataset", min(size, MOST_FOR_PLAIN)
        taken = [
            seconds(partial(count_with_standard_library, folder)),
            start_up + (plain(timed) - start_up) * size / timed,
            seconds(geoglot_command("prepare", folder, "--out", out, "--overwrite")),
            seconds(partial(geoglot.prepare, folder, out, overwrite=True)),
        ]
        rows.append([f"{size:,}", *(f"{each:,.2f}" for each in taken)])
    header = ["Posts", "`gzip` and `json`", "Plain Beam job", "Command", "Python"]
    print_table("Seconds to prepare", header, rows)
