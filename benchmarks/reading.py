"""Times the readers on one core, beside gunzip with `json.loads` on the same tweets.

python benchmarks/reading.py DATA

DATA holds `world/train` (gzipped v1.1 tweets), `us-authors/train.csv.gz` and `bcms/train.tsv`.
"""

import argparse
import gzip
import json
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from geoglot.pipeline.inputs import find_sources
from geoglot.posts import ReadOptions, Tally, read_posts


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--repeats", type=int, default=3, help="the best run is reported")
    args = parser.parse_args()

    tweets, read = args.data / "world/train", partial(count_with_geoglot, options=ReadOptions())
    cases = {
        "v1.1 tweets, gzip.open and json.loads": partial(count_with_standard_library, tweets),
        "v1.1 tweets": partial(read, tweets),
        "v1.1 tweets, columns carried": partial(
            read, tweets, options=ReadOptions(keep_columns=True)
        ),
        "CSV, gzipped": partial(read, args.data / "us-authors/train.csv.gz"),
        "VarDial TSV": partial(read, args.data / "bcms/train.tsv"),
    }
    print("| Input | Posts | Posts a second |\n| --- | ---: | ---: |")
    for name, count in cases.items():
        posts, rate = max(measure(count) for _ in range(args.repeats))
        print(f"| {name} | {posts:,} | {round(rate, -3):,.0f} |")


if __name__ == "__main__":
    main()
