"""The readers on one core, beside gunzip with `json.loads` on the same tweets."""

import gzip
import json
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.tables import print_table
from geoglot.pipeline.inputs import find_sources
from geoglot.posts import ReadOptions, Tally, read_posts

REPEATS = 3


def count_with_geoglot(path: Path, options: ReadOptions) -> int:
    return sum(1 for _ in read_posts(find_sources(path), options, Tally()))


def count_with_standard_library(folder: Path) -> int:
    count = 0
    for path in sorted(folder.glob("*.gz")):
        with gzip.open(path) as lines:
            count += sum(1 for _ in map(json.loads, lines))
    return count


def measure(count: Callable[[], int]) -> tuple[int, float]:
    """The posts read, and posts per second of CPU time, which other programs disturb least."""
    start = time.process_time()
    posts = count()
    return posts, posts / (time.process_time() - start)


def run(data: Path, work: Path) -> None:
    tweets, read = data / "world/train", partial(count_with_geoglot, options=ReadOptions())
    cases = {
        "v1.1 tweets, gzip.open and json.loads": partial(count_with_standard_library, tweets),
        "v1.1 tweets": partial(read, tweets),
        "v1.1 tweets, columns carried": partial(
            read, tweets, options=ReadOptions(keep_columns=True)
        ),
        "CSV, gzipped": partial(read, data / "us-authors/train.csv.gz"),
        "VarDial TSV": partial(read, data / "bcms/train.tsv"),
    }
    best = {name: max(measure(count) for _ in range(REPEATS)) for name, count in cases.items()}
    rows = [[name, f"{posts:,}", f"{round(rate, -3):,.0f}"] for name, (posts, rate) in best.items()]
    print_table("Reading", ["Input", "Posts", "Posts a second"], rows)
