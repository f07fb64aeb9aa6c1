"""The held-out authors of the tweets, and the mentions that other posts borrow from their style."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from random import Random

from msgspec.structs import replace

from geoglot.posts import Post

MENTION = re.compile(r"@\w+", re.ASCII)


def hold_out(tweets: Iterable[Post], share: float) -> tuple[list[Post], list[Post]]:
    """The tweets to train on, and those held out. No seed: every run is scored on the same."""
    kept: list[Post] = []
    held_out: list[Post] = []
    for tweet in tweets:
        digest = hashlib.blake2b((tweet.author or tweet.text).encode(), digest_size=8).digest()
        (held_out if int.from_bytes(digest) < share * 2**64 else kept).append(tweet)
    return kept, held_out


def mention_share(tweets: Sequence[Post]) -> float:
    return sum(bool(MENTION.search(tweet.text)) for tweet in tweets) / len(tweets)


def with_mentions(posts: Iterable[Post], share: float, chance: Random) -> Iterator[Post]:
    """Adds random handles, in the form of the tweets' stand-ins.

    If only tweets had them, a mention would mean the Americas.
    """
    for post in posts:
        mention = f"@u{chance.getrandbits(32):08x} " if chance.random() < share else ""
        yield replace(post, text=mention + post.text)
