"""The time until the default architecture is as good on `bcms` as fastText ever gets."""

import itertools
import time
from functools import partial
from pathlib import Path

import numpy as np

import geoglot
from benchmarks import peers
from benchmarks.corpora import corpora
from benchmarks.speed.clock import seconds
from benchmarks.tables import print_table
from geoglot.pipeline.cores import cores

POSTS = (2500, 5000, 10_000, 20_000, 40_000)


def run(data: Path, work: Path) -> None:
    (corpus,) = corpora(data, ["bcms"])
    train, dev = (peers.documents(corpus, path) for path in (corpus.train, corpus.dev))
    trials = []
    for cells, epochs in itertools.product((16, 32), (5, 10, 15)):
        started = time.perf_counter()
        locate = peers.fast_text_locator(train, cells, 5, epochs, threads=cores())
        taken, km = time.perf_counter() - started, peers.errors(locate(dev), dev)
        trials.append(
            (np.median(km), km.mean(), taken, f"fastText, {cells} cells, {epochs} epochs")
        )
    rows = [min(trials)]

    peer_median_km, peer_mean_km = rows[0][:2]

    def trained(posts: int) -> tuple[int, float]:
        chosen = train[:: max(len(train) // posts, 1)]
        lines = (f"{post.lat}\t{post.lon}\t{post.text}\n" for post in chosen)
        (work / "posts.tsv").write_text("".join(lines), encoding="utf-8")
        short = {"epochs": 1, "batch_size": 128, "progress": False, "overwrite": True}
        return len(chosen), seconds(partial(geoglot.train, work / "posts.tsv", model, **short))

    # The table is counted, so the quickest way to a given error is fewer posts and few steps.
    model = work / "model"
    trained(POSTS[0])  # to take the start-up
    for posts, taken in map(trained, POSTS):
        for rule in ("median", "mean"):
            scores = geoglot.evaluate(corpus.dev, geoglot.load(model, optimize=rule))
            name = f"geoglot, {posts:,} posts, `{rule}` rule"
            rows.append((scores.median_km, scores.mean_km, taken, name))
        if any(row[0] <= peer_median_km and row[1] <= peer_mean_km for row in rows[1:]):
            break
    cells = [[name, *(f"{figure:.1f}" for figure in figures)] for *figures, name in rows]
    print_table("Learning `bcms`", ["Run", "Median km", "Mean km", "Seconds"], cells)
