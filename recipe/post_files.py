"""Reads posts, and writes them as JSON lines that `geoglot train` reads back the same."""

import html
import json
import math
from collections.abc import Iterable
from pathlib import Path

from geoglot.earth import EARTH_RADIUS_KM
from geoglot.pipeline.inputs import find_sources
from geoglot.posts import Post, ReadOptions, Tally, read_posts


def read(path: Path) -> list[Post]:
    return list(read_posts(find_sources(path), ReadOptions(), Tally()))


def write(path: Path, posts: Iterable[Post]) -> None:
    """Each post gets a new id, so that `prepare` keeps the copies."""
    with path.open("w", encoding="utf-8") as file:
        for number, post in enumerate(posts):
            print(json.dumps(_row(post, f"{path.stem}-{number}"), ensure_ascii=False), file=file)


def _row(post: Post, post_id: str) -> dict[str, object]:
    """twarc-csv's box is the one column that gives an extent. Its reader unescapes the text."""
    box = _box(post)
    return {
        "id": post_id,
        "text": html.escape(post.text, quote=False),
        "lat": None if box else post.lat,
        "lon": None if box else post.lon,
        "geo.geo.bbox": box,
        "country": post.country,
        "language": post.language,
        "author": post.author,
    }


def _box(post: Post) -> list[float] | None:
    """A stretch of the meridian, whose centre and extent are the post's, short of the poles."""
    if post.lat is None or post.lon is None or not post.extent_km:
        return None
    reach = min(math.degrees(post.extent_km / EARTH_RADIUS_KM), 90 - abs(post.lat))
    return [round(edge, 5) for edge in (post.lon, post.lat - reach, post.lon, post.lat + reach)]
