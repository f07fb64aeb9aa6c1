"""Which posts can be learned from and scored."""

from collections.abc import Iterable, Iterator

from geoglot.posts import Post, Tally

NO_PLACE = "no coordinates and no country"


def with_a_place(posts: Iterable[Post], tally: Tally) -> Iterator[Post]:
    """Drops the posts that have no place, and moves them to the skipped in `tally`."""
    return tally.keeping(posts, lambda post: post.lat is not None or post.country, NO_PLACE)
