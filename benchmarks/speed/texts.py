"""Real texts of each kind, to repeat as needed."""

import random
import re
from collections.abc import Iterator
from pathlib import Path

from geoglot.pipeline.inputs import find_sources
from geoglot.posts import Post, ReadOptions, Tally, read_posts

SHORT, LONG = 60, 280  # characters, at most and at least

_LATIN = re.compile(r"[\0-\u024f]*")
_CJK = re.compile(r"[\u3040-\u9fff\uac00-\ud7af]{5}")


def posts_in(*paths: Path) -> list[Post]:
    return list(read_posts(find_sources(paths), ReadOptions(), Tally()))


def lines_of(posts: list[Post]) -> list[str]:
    lines = [" ".join(post.text.split()) for post in posts]
    random.Random(0).shuffle(lines)
    return lines


def kinds(data: Path) -> dict[str, list[str]]:
    every = lines_of(posts_in(data / "world/train", data / "world-extra"))
    found = {}
    for script, matches in {"Latin": _LATIN.fullmatch, "CJK": _CJK.search}.items():
        texts = list(filter(matches, every))
        found[f"Short {script}"] = [text for text in texts if len(text) <= SHORT]
        found[f"Long {script}"] = list(_joined([text for text in texts if len(text) < LONG]))
    return found


def _joined(texts: list[str]) -> Iterator[str]:
    long = ""
    for text in texts:
        long = f"{long} {text}".lstrip()
        if len(long) >= LONG:
            yield long[:LONG]
            long = ""
