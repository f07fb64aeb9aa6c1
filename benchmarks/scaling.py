"""Measures time per post and peak memory as the input grows.

    python -m benchmarks.scaling TWEETS... --posts 500000 5000000

TWEETS are raw v1.1 tweets, one a line. They are repeated with new ids into gzipped files, of about
550 bytes a post. Each command runs as a user would run it. Its start-up is its time on 2,000 posts.
"""

import argparse
import itertools
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

from isal import igzip

from benchmarks.tables import print_table
from geoglot.pipeline.cores import cores
from geoglot.pipeline.inputs import find_sources
from geoglot.posts import archives

STEPS = ("prepare", "train", "predict", "sharded")
START_UP_POSTS = 2000
POSTS_PER_FILE = 25_000
FIRST_ID = 10**18

# A tweet's own id comes before those of its author and of the tweets that it quotes.
_AROUND_THE_ID = re.compile(rb'(.*?"id_str": ?")\d+(".*)')


@dataclass(frozen=True)
class Cost:
    posts: int
    seconds: float
    cpu_seconds: float
    peak_bytes: int
    """Of the largest process."""
    counting_seconds: float = 0.0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tweets", nargs="+")
    parser.add_argument("--posts", type=int, nargs="+", default=[500_000, 5_000_000])
    parser.add_argument("--steps", nargs="+", choices=STEPS, default=STEPS)
    parser.add_argument("--workers", type=int, default=cores(), help="Beam's processes")
    parser.add_argument("--model", help="to predict with (default: trained on the least --posts)")
    parser.add_argument("--folder", help="keep the files here, and use them again")
    args = parser.parse_args()
    if not args.model and "train" not in args.steps and {"predict", "sharded"} & {*args.steps}:
        parser.error("predicting needs --model, or the train step")

    sizes = [START_UP_POSTS, *sorted(args.posts)]
    with nullcontext(args.folder) if args.folder else tempfile.TemporaryDirectory() as scratch:
        folder, tweets = Path(scratch), list(tweet_halves(args.tweets))
        inputs = {size: write_input(tweets, size, folder / "posts", args.workers) for size in sizes}
        del tweets
        model = args.model or folder / f"train-{sizes[1]}"
        for step in filter(args.steps.__contains__, STEPS):
            costs = [run(step, size, inputs[size], folder, model, args.workers) for size in sizes]
            report(step, costs[0], costs[1:])


def tweet_halves(paths: list[str]) -> Iterator[tuple[bytes, bytes]]:
    """What comes before and after each tweet's id."""
    for source in find_sources(paths):
        with source.open() as file:
            start, blocks = archives.peek(archives.file_blocks(file))
            if compression := archives.compression(start):
                blocks = archives.unpacked(blocks, compression)
            matches = map(_AROUND_THE_ID.fullmatch, b"".join(blocks).splitlines())
            yield from ((match[1], match[2]) for match in matches if match)


def write_input(
    tweets: list[tuple[bytes, bytes]], size: int, folder: Path, workers: int
) -> list[Path]:
    """The files of the first `size` posts, at least one for each worker. Sizes share files."""
    if not tweets:
        sys.exit("no raw v1.1 tweets in the input")
    folder.mkdir(parents=True, exist_ok=True)
    edges = [*range(0, size, min(POSTS_PER_FILE, size // workers)), size]
    files = []
    for start, stop in itertools.pairwise(edges):
        files.append(folder / f"{start:010d}-{stop:010d}.jsonl.gz")
        if not files[-1].exists():
            with igzip.open(folder / "draft", "wb", compresslevel=1) as file:
                for first in range(start, stop, 1000):
                    lines = []
                    for number in range(first, min(first + 1000, stop)):
                        before, after = tweets[number % len(tweets)]
                        lines.append(b"%b%d%b\n" % (before, FIRST_ID + number, after))
                    file.write(b"".join(lines))
            (folder / "draft").rename(files[-1])
    return files


def run(step: str, size: int, files: list[Path], folder: Path, model: Path, workers: int) -> Cost:
    out, dataset = folder / f"{step}-{size}", folder / f"prepare-{size}"
    # By default a small input stays in one process, which would be no like measure.
    beam = [f"--direct_num_workers={workers}", *["--task-mb=0.1"] * (size == START_UP_POSTS)]
    if step == "train":
        if not (dataset / "manifest.json").exists():
            run("prepare", size, files, folder, model, workers)
        shards = json.loads((dataset / "manifest.json").read_text())["shards"]
        size = sum(shard["posts"] for shard in shards if shard["split"] == "train")
    words = {
        "prepare": ["prepare", *files, "--out", out, *beam],
        "train": ["train", dataset, "--out", out, "--epochs", 1],
        "predict": ["predict", *files, "--model", model, "--out", f"{out}.jsonl"],
        "sharded": ["predict", *files, "--model", model, "--out", out, "--sharded=jsonl", *beam],
    }[step]
    cost = measure(size, [sys.executable, "-m", "geoglot", *map(str, words), "--overwrite"])
    if step != "train":
        return cost
    record = json.loads((out / "manifest.json").read_text())["training"]
    return replace(cost, counting_seconds=record["counting_seconds"])


def measure(posts: int, command: list[str]) -> Cost:
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=sys.stderr)
    # The usage of a process takes in that of the children that it has waited for.
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"geoglot {command[3]} failed")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Cost(posts, time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak_bytes)


def report(step: str, start_up: Cost, costs: list[Cost]) -> None:
    def figures(cost: Cost) -> list[float]:
        more_posts = cost.posts - start_up.posts
        return [
            1e6 * cost.seconds / cost.posts,
            1e6 * (cost.seconds - start_up.seconds) / more_posts,
            1e6 * (cost.cpu_seconds - start_up.cpu_seconds) / more_posts,
            cost.peak_bytes / 1e6,
        ]

    rows = [
        [f"{cost.posts:,}", f"{cost.seconds:.1f}", *(f"{value:.1f}" for value in figures(cost))]
        for cost in costs
    ]
    pairs = zip(figures(costs[0]), figures(costs[-1]), strict=True)
    rows.append(["Change", "", *(f"{last / first - 1:+.0%}" for first, last in pairs)])
    header = ["Posts", "Seconds", "µs a post", "without start-up", "of CPU", "Peak MB a process"]
    if step == "train":
        counting = [1e6 * cost.counting_seconds / cost.posts for cost in costs]
        cells = [*(f"{each:.1f}" for each in counting), f"{counting[-1] / counting[0] - 1:+.0%}"]
        header, rows = (
            [*header, "µs a post to count"],
            [[*a, b] for a, b in zip(rows, cells, strict=True)],
        )
    print_table(f"{step}, with a start-up of {start_up.seconds:.1f} s", header, rows)


if __name__ == "__main__":
    main()
