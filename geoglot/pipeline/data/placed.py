"""Which posts can be learned from and scored."""

from collections.abc import Iterable, Iterator

from geoglot.posts import Post, Tally

NO_PLACE = "no coordinates and no country"


def with_a_place(posts: Iterable[Post], tally: Tally) -> Iterator[Post]:
    """Drops the posts that have no place, and moves them to the skipped in `tally`."""
    for post in posts:
        if post.lat is None and post.country is None:
            tally.retract(NO_PLACE)
        else:
            yield post
