"""Corrects for the hour of the tweets, at which the Americas were awake and Europe was not."""

from collections.abc import Iterable, Iterator
from random import Random

import numpy as np

from geoglot.posts import Post
from recipe.shares import Shares

TWEETS_HOUR_UTC = 0.5

# Posting by solar hour, over the day's mean. The shape is assumed: one hour cannot show it.
_POSTING = {0: 0.75, 2: 0.35, 4: 0.3, 6: 0.6, 8: 1.0, 16: 1.2, 20: 1.45, 22: 1.3}


def wakefulness(lon: float) -> float:
    """How much people there were posting, beside their usual."""
    hour = TWEETS_HOUR_UTC + lon / 15
    return float(np.interp(hour, list(_POSTING), list(_POSTING.values()), period=24))


def round_the_clock(tweets: Iterable[Post], shares: Shares, chance: Random) -> Iterator[Post]:
    """Each tweet several times, and more often the more of its neighbours were asleep."""
    for tweet in tweets:
        awake = 1.0 if tweet.lon is None else wakefulness(tweet.lon)
        copies = shares.tweet_copies / awake**shares.hour_correction
        yield from [tweet] * max(int(copies + chance.random()), 1)
