"""The bundled model through each interface, beside `fasttext predict`."""

from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

import tensorflow as tf

import geoglot
from benchmarks.peers import trained_fast_text
from benchmarks.speed.clock import command, geoglot_command, seconds
from benchmarks.speed.texts import kinds, lines_of, posts_in
from benchmarks.tables import print_table
from geoglot.pipeline.inference.strings import chunks_of

REPEATS = {1: 21, 1000: 3, 1_000_000: 1}
MOST_OF_A_KIND = 100_000  # by then the time a post no longer changes
HEADER = ["Texts", "Posts", "fastText", "Command", "Beam", "Python", "SavedModel", "Ratio"]


def run(data: Path, work: Path) -> None:
    posts = posts_in(data / "world/train")
    peer = trained_fast_text(posts, [post.country for post in posts], longest=5, epochs=1)
    peer.save_model(str(work / "peer.bin"))
    title = "Seconds. The ratio is fastText's time over the command's"
    print_table(title, HEADER, rows({"Tweets": lines_of(posts), **kinds(data)}, work))


def rows(by_kind: dict[str, list[str]], work: Path) -> Iterator[list[object]]:
    locator, file = geoglot.load(), work / "texts.txt"
    saved = tf.saved_model.load(geoglot.export("world", work / "serving"))
    serve = saved.signatures["serving_default"]
    predict = ["predict", file, "--format=text", "--overwrite", "--out"]
    for kind, pool in by_kind.items():
        for size, repeats in REPEATS.items():
            size = size if kind == "Tweets" else min(size, MOST_OF_A_KIND)
            texts = list(islice(cycle(pool), size))
            file.write_text("".join(f"{text}\n" for text in texts), encoding="utf-8")
            peer = seconds(command("fasttext", "predict", work / "peer.bin", file))
            # A small file is all start-up, which is the same for every kind.
            commands = [None, None]
            if kind == "Tweets" or repeats == 1:
                commands = [
                    seconds(geoglot_command(*predict, work / "places.jsonl")),
                    seconds(geoglot_command(*predict, work / "shards", "--sharded=jsonl")),
                ]
            loaded = []
            for function in (
                locator.locate_many,
                lambda texts: [serve(text=tf.constant(chunk)) for chunk in chunks_of(texts)],
            ):
                function(texts[:1000])
                loaded.append(seconds(lambda run=function, texts=texts: run(texts), repeats))
            cells = [
                "" if taken is None else f"{taken:.3g}" for taken in (peer, *commands, *loaded)
            ]
            yield [kind, f"{size:,}", *cells, f"{peer / commands[0]:.2f}" if commands[0] else ""]
