"""Times preparing and predicting through each interface, on small and large inputs.

    python -m benchmarks.interfaces POSTS... --model MODEL

Inputs are the given posts, repeated as needed. A command's time includes starting Python and
TensorFlow; the other interfaces are timed with the model loaded and warm.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable
from itertools import cycle, islice
from pathlib import Path

import tensorflow as tf

import geoglot
from benchmarks.tables import print_table
from geoglot.pipeline.inputs import find_sources
from geoglot.posts import Post, ReadOptions, Tally, read_posts

SIZES = {1: 50, 1000: 5, 50_000: 1}  # posts, and how many times to time them


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("posts", nargs="+")
    parser.add_argument("--model", required=True)
    args = parser.parse_args()
    posts = list(read_posts(find_sources(args.posts), ReadOptions(), Tally()))
    with tempfile.TemporaryDirectory() as scratch:
        columns = [time_all(posts, size, args.model, Path(scratch, str(size))) for size in SIZES]
    rows = [[name, *(f"{column[name]:.3g}" for column in columns)] for name in columns[0]]
    print_table("Seconds", ["Posts", *(f"{size:,}" for size in SIZES)], rows)


def time_all(posts: list[Post], size: int, model: str, folder: Path) -> dict[str, float]:
    chosen = list(islice(cycle(posts), size))
    texts, file = [post.text for post in chosen], folder / "posts.jsonl"
    folder.mkdir()
    records = ({"text": post.text, "lat": post.lat, "lon": post.lon} for post in chosen)
    file.write_text("\n".join(map(json.dumps, records)))
    locator = geoglot.load(model)
    saved = tf.saved_model.load(geoglot.export(model, folder / "serving"))
    serve = saved.signatures["serving_default"]

    def warm(run: Callable[[list[str]], object]) -> float:
        run(texts[:1000])
        return statistics.median(timeit.repeat(lambda: run(texts), number=1, repeat=SIZES[size]))

    def command(*words: object) -> float:
        line = [sys.executable, "-m", "geoglot", *map(str, words)]
        return timeit.timeit(
            lambda: subprocess.run(line, check=True, capture_output=True), number=1
        )

    return {
        "`geoglot prepare`": command("prepare", file, "--out", folder / "dataset"),
        "`geoglot predict`": command("predict", file, "--model", model, "--out", folder / "p.csv"),
        "`locate_many`": warm(locator.locate_many),
        "SavedModel": warm(lambda batch: serve(text=tf.constant(batch))),
    }


if __name__ == "__main__":
    main()
