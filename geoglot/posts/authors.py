"""Posts by author."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from geoglot.earth.sphere import to_vectors
from geoglot.errors import GeoglotError
from geoglot.posts.post import Post
from geoglot.posts.tally import Tally

NO_AUTHOR = "no author"


def with_an_author(posts: Iterable[Post], tally: Tally) -> Iterator[Post]:
    """Drops the posts that have no author, and moves them to the skipped in `tally`."""
    yield from tally.keeping(posts, lambda post: post.author, NO_AUTHOR)
    if not tally.posts and tally.skipped[NO_AUTHOR]:
        raise GeoglotError("no post has an author; name its column, or leave out --by-author")


def gathered(posts: Iterable[Post]) -> Iterator[tuple[Post, list[Post]]]:
    """Each author, in order of first appearance: a post that stands for them, and their own.

    The first has the author's name as its `id`, their commonest language, and the place of their
    `typical_post`.
    """
    by_author: dict[str | None, list[Post]] = {}
    for post in posts:
        by_author.setdefault(post.author, []).append(post)
    if None in by_author:
        raise GeoglotError(f"{len(by_author[None]):,} posts have no author; leave them out")
    for name, own in by_author.items():
        lat, lon = np.array([(post.lat, post.lon) for post in own], float).T
        home = own[typical_post(lat, lon, [post.country for post in own])]
        languages = Counter(post.language for post in own if post.language)
        language = max(languages, key=languages.__getitem__, default=None)
        yield Post("", name, home.lat, home.lon, home.country, language, name), own


def typical_post(
    lat: NDArray[np.floating], lon: NDArray[np.floating], countries: Sequence[Any]
) -> int:
    """Which post gives an author's true place: the one nearest to the median of their places.

    If none has coordinates, it is one from their commonest country.
    """
    located = np.flatnonzero(~np.isnan(lat))
    if len(located) == 1:
        return int(located[0])
    if not len(located):
        counts = Counter(filter(None, countries))
        return max(range(len(countries)), key=lambda at: counts[countries[at]])
    points = to_vectors(lat[located], lon[located])
    return int(located[np.argmin(np.linalg.norm(points - np.median(points, axis=0), axis=1))])
