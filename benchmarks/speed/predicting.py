"""The bundled model on tweets through each interface, beside `fasttext predict`."""

import statistics
from collections.abc import Callable
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import tensorflow as tf

import geoglot
from benchmarks.peers import trained_fast_text
from benchmarks.speed.clock import command, geoglot_command, seconds
from benchmarks.speed.texts import lines_of, posts_in
from benchmarks.tables import print_table
from geoglot.pipeline.inference.strings import chunks_of

TITLE = "Seconds. The ratio is fastText's time over the command's"
INTERFACES = ("fastText", "Command", "Beam", "Python", "SavedModel")
HEADER = ["Texts", "Posts", *INTERFACES, "Ratio"]
ROUNDS = 2  # of the two whose ratio is given, in turn


def run(data: Path, work: Path) -> None:
    race, tweets = Race(data, work), lines_of(posts_in(data / "world/train"))
    rows = (race.row("Tweets", tweets, size, rounds=ROUNDS) for size in (1, 1000, 1_000_000))
    print_table(TITLE, HEADER, rows)


class Race:
    def __init__(self, data: Path, work: Path) -> None:
        posts, peer = posts_in(data / "world/train"), work / "peer.bin"
        countries = [post.country for post in posts]
        trained_fast_text(posts, countries, longest=5, epochs=1).save_model(str(peer))
        self.file = work / "texts.txt"
        predict = ["predict", self.file, "--format=text", "--overwrite", "--out"]
        self.commands = {
            "fastText": command("fasttext", "predict", peer, self.file),
            "Command": geoglot_command(*predict, work / "places.jsonl"),
            "Beam": geoglot_command(*predict, work / "shards", "--sharded=jsonl"),
        }
        self.saved = tf.saved_model.load(geoglot.export("world", work / "serving"))
        serve = self.saved.signatures["serving_default"]
        self.loaded: dict[str, Callable[[list[str]], object]] = {
            "Python": geoglot.load().locate_many,
            "SavedModel": lambda texts: [serve(text=tf.constant(x)) for x in chunks_of(texts)],
        }

    def row(
        self, kind: str, pool: list[str], size: int, only: tuple = INTERFACES, rounds: int = 1
    ) -> list[str]:
        texts = list(islice(cycle(pool), size))
        self.file.write_text("".join(f"{text}\n" for text in texts), encoding="utf-8")
        times: dict[str, list[float]] = {name: [] for name in only}
        for name in [*INTERFACES[:2] * rounds, *INTERFACES[2:]]:
            if name in only and name in self.commands:
                times[name].append(seconds(self.commands[name]))
            elif name in only:
                self.loaded[name](texts[:1000])
                repeats = 11 if size <= 1000 else 1
                times[name].append(seconds(partial(self.loaded[name], texts), repeats))
        medians = {name: f"{statistics.median(each):.3g}" for name, each in times.items()}
        pairs = zip(times.get("fastText", []), times.get("Command", []), strict=False)
        ratios = ", ".join(f"{peer / ours:.2f}" for peer, ours in pairs)
        return [kind, f"{size:,}", *(medians.get(name, "") for name in INTERFACES), ratios]
