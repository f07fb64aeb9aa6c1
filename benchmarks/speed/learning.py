"""The time until the default architecture is as good on `bcms` as fastText ever gets."""

import itertools
import os
import time
from pathlib import Path

import numpy as np

import geoglot
from benchmarks import peers
from benchmarks.corpora import corpora
from benchmarks.tables import print_table

POSTS = (2500, 5000, 10_000, 20_000, 40_000)


def run(data: Path, work: Path) -> None:
    (corpus,) = corpora(data, ["bcms"])
    train, dev = (peers.documents(corpus, path) for path in (corpus.train, corpus.dev))
    trials = []
    for cells, epochs in itertools.product((16, 32), (5, 10, 15)):
        started = time.perf_counter()
        locate = peers.fast_text_locator(train, cells, 5, epochs, threads=os.cpu_count() or 1)
        taken, km = time.perf_counter() - started, peers.errors(locate(dev), dev)
        trials.append(
            (np.median(km), km.mean(), taken, f"fastText, {cells} cells, {epochs} epochs")
        )
    rows = [min(trials)]

    # The table is counted, so the quickest way to a given error is fewer posts and few steps.
    for posts in (POSTS[0], *POSTS):  # the first run takes the start-up
        chosen = train[:: max(len(train) // posts, 1)]
        lines = (f"{post.lat}\t{post.lon}\t{post.text}\n" for post in chosen)
        (work / "posts.tsv").write_text("".join(lines), encoding="utf-8")
        started = time.perf_counter()
        short = {"epochs": 1, "batch_size": 128, "progress": False, "overwrite": True}
        model = geoglot.train(work / "posts.tsv", work / "model", **short)
        taken, scores = time.perf_counter() - started, geoglot.evaluate(corpus.dev, model)
        name = f"geoglot, {len(chosen):,} posts, 1 epoch"
        rows = [row for row in rows if row[3] != name]
        rows.append((scores.median_km, scores.mean_km, taken, name))
        if scores.median_km <= rows[0][0] and scores.mean_km <= rows[0][1] and len(rows) > 2:
            break
    cells = [[name, *(f"{figure:.1f}" for figure in figures)] for *figures, name in rows]
    print_table("Learning `bcms`", ["Run", "Median km", "Mean km", "Seconds"], cells)
