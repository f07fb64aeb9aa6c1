"""Reads sources into posts."""

import csv
import gzip
import html
import json
import sys
from collections.abc import Iterable, Iterator

from geoglot.earth.boxes import bounds, centre_and_extent
from geoglot.posts.options import ReadOptions
from geoglot.posts.post import Post
from geoglot.posts.source import Source
from geoglot.posts.tally import Tally


def read_posts(sources: Iterable[Source], options: ReadOptions, tally: Tally) -> Iterator[Post]:
    for source in sources:
        yield from read_source(source, options, tally)


def read_source(source: Source, options: ReadOptions, tally: Tally) -> Iterator[Post]:
    name = source.name.removesuffix(".gz")
    opener = gzip.open if name != source.name else open
    path = sys.stdin.fileno() if source.is_stdin else source.path
    with opener(path, "rt", encoding=options.encoding, newline="\n") as lines:  # type: ignore
        if name.endswith(".tsv"):
            posts: Iterator[Post | None] = map(_vardial, lines)
        elif name.endswith(".csv"):
            posts = map(_row, csv.DictReader(lines))
        elif ".json" in name:
            posts = map(_tweet, lines)
        else:
            posts = (Post(line.rstrip("\r\n")) for line in lines)
        for post in posts:
            if post is None:
                tally.skipped["notice"] += 1
                continue
            tally.posts += 1
            tally.located += post.lat is not None
            yield post


def _language(code: str | None) -> str | None:
    return {"und": None, "in": "id", "iw": "he", "": None}.get(code or "", code)


def _vardial(line: str) -> Post:
    lat, lon, text = line.rstrip("\r\n").split("\t", 2)
    return Post(text, lat=float(lat), lon=float(lon))


def _row(row: dict[str, str]) -> Post:
    lat, lon = (float(row["lat"]), float(row["lon"])) if row.get("lat") else (None, None)
    country, author = row.get("country") or None, row.get("author") or None
    return Post(row["text"], row.get("id"), lat, lon, country, _language(row.get("lang")), author)


def _tweet(line: str) -> Post | None:
    tweet = json.loads(line)
    if "id_str" not in tweet:
        return None
    place = tweet.get("place") or {}
    lat, lon, extent_km = None, None, 0.0
    if tweet.get("coordinates"):
        lon, lat = tweet["coordinates"]["coordinates"]
    elif place.get("bounding_box"):
        lat, lon, extent_km = centre_and_extent(*bounds(place["bounding_box"]["coordinates"][0]))
    text = html.unescape(tweet.get("extended_tweet", {}).get("full_text") or tweet["text"])
    country, language = place.get("country_code") or None, _language(tweet.get("lang"))
    author = tweet["user"]["id_str"]
    return Post(text, tweet["id_str"], lat, lon, country, language, author, extent_km)
