"""The other features, in Python with the bundled model loaded."""

from functools import partial
from pathlib import Path

import geoglot
from benchmarks.speed.clock import seconds
from benchmarks.speed.texts import lines_of, posts_in
from benchmarks.tables import print_table
from geoglot.posts.writers import WRITERS


def run(data: Path, work: Path) -> None:
    locator, tweets = geoglot.load(), data / "world/train"
    texts = lines_of(posts_in(tweets))
    predict = partial(geoglot.predict, tweets, locator, overwrite=True)
    locator.locate_many(texts[:1000])
    of_all = {
        **{f"`predict` to {end}": partial(predict, work / f"places{end}") for end in WRITERS},
        "`predict` by author": partial(predict, work / "authors.jsonl", by_author=True),
        "`evaluate`": partial(geoglot.evaluate, tweets, locator),
        "`embed`": partial(locator.embed, texts),
    }
    rows = [[name, f"{1e6 * seconds(each) / len(texts):.0f} µs"] for name, each in of_all.items()]
    text = "Bom dia, gente, hoje tem jogo no Maracanã"
    of_one = {
        "`places`": partial(locator.places, text),
        "`explain`": partial(locator.explain, text),
        "A map": locator.locate(text)._repr_png_,
    }
    rows += [[name, f"{1000 * seconds(each, 5):.0f} ms"] for name, each in of_one.items()]
    print_table("Features", ["What", "A post"], rows)
