"""Chooses the keys that the model has rows for: few, and none that could point to a person."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from geoglot.models.layers.votes import KINDS
from geoglot.pipeline.front_ends.ngram_keys import HASHTAG, MENTION, WORD, WORD_PAIR, NgramKeys
from geoglot.pipeline.front_ends.ngrams import authors_by_key
from geoglot.posts import Post
from recipe.corpus import Corpus

FEWEST_AUTHORS = 3
ROWS = 300_000

# Of the rows, after the names' own. The rest go to the keys that are most used over all.
_TWEET_ROWS, _PHRASE_ROWS = 0.47, 0.17
# What one use of a key is worth, by its kind. A long n-gram mostly repeats its word.
_KIND_WORTH = {1: 2.5, 2: 1.2, 3: 1.0, 4: 0.85, 5: 0.65, WORD: 2.5, WORD_PAIR: 0.3, HASHTAG: 2.5}
# A language is put in its largest country anyway, so that country's rare words change little.
_LARGEST_COUNTRIES, _LARGEST_WORTH = 3, 0.5
_OPEN_WORTH = 0.4  # of a phrase or a name, beside a real author
_COMMON_AUTHORS = 20

# Scripts in which a name is seldom a word of its own, and the n-grams that spell it there.
_JOINED_SCRIPTS = {
    2: re.compile("[\u3400-\u9fff\uac00-\ud7af]"),  # Han, Hangul
    3: re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff]"),  # Thai to kana
}
_MOST_WORDS_PAIRED = 2

Counts = tuple[NDArray[np.int64], NDArray[np.int64]]


@dataclass(frozen=True)
class Vocabulary:
    """
    Attributes:
        keys: The most used first.
        common: Whether each is an n-gram that many authors or phrases use.
    """

    keys: NDArray[np.int64]
    common: NDArray[np.bool_]


def choose_vocabulary(corpus: Corpus, keys_of: NgramKeys, rows: int = ROWS) -> Vocabulary:
    """The keys that spell the names, and then the most used.

    A key is from open sources or from `FEWEST_AUTHORS` real authors, and is never a mention.
    """
    tweets = list(dict.fromkeys(corpus.parts["tweets"]))
    largest = dict(Counter(tweet.country for tweet in tweets).most_common(_LARGEST_COUNTRIES))
    groups = (
        [tweet for tweet in tweets if tweet.country not in largest],
        [tweet for tweet in tweets if tweet.country in largest],
        tweets + corpus.extras,
        corpus.votes["phrases"],
        corpus.votes["names"],
    )
    counts = [_count(posts, keys_of) for posts in groups]
    keys = np.unique(np.concatenate([found for found, _ in counts]))
    elsewhere, in_largest, real, phrases, names = (_aligned(each, keys) for each in counts)

    kinds = keys % KINDS
    allowed = (kinds != MENTION) & ((real >= FEWEST_AUTHORS) | (phrases + names > 0))
    worth = np.array([_KIND_WORTH.get(kind, 0) for kind in range(KINDS)])[kinds]
    uses = real + _OPEN_WORTH * (phrases + names)
    chosen = allowed & np.isin(keys, _spelling_keys(corpus.votes["names"], keys_of))
    for users, share in (
        (elsewhere + _LARGEST_WORTH * in_largest, _TWEET_ROWS),
        (phrases, _PHRASE_ROWS),
        (uses, 1.0),
    ):
        free = np.flatnonzero(allowed & ~chosen & (users > 0))
        room = max(min(round(share * rows), rows - chosen.sum()), 0)
        chosen[free[np.argsort(-(worth * users)[free], kind="stable")[:room]]] = True

    # Common rows lie together, which keeps them in the processor's cache.
    order = np.flatnonzero(chosen)[np.argsort(-uses[chosen], kind="stable")]
    common = (kinds < WORD) & (real + _OPEN_WORTH * phrases >= _COMMON_AUTHORS)
    return Vocabulary(keys[order], common[order])


def _spelling_keys(votes: Sequence[Post], keys_of: NgramKeys) -> NDArray[np.int64]:
    """Each name's words, a short one's pair of words, and short n-grams where words run on."""
    names = sorted({post.text for post in votes})
    keys, owners = (each.numpy() for each in keys_of(tf.constant(names, tf.string)))
    kinds = keys % KINDS
    short = np.array([len(name.split()) <= _MOST_WORDS_PAIRED for name in names], bool)[owners]
    wanted = (kinds == WORD) | (kinds == WORD_PAIR) & short
    for length, script in _JOINED_SCRIPTS.items():
        joined = np.array([bool(script.search(name)) for name in names], bool)[owners]
        wanted |= joined & (kinds == length)
    return keys[wanted]


def _count(posts: Sequence[Post], keys_of: NgramKeys) -> Counts:
    authors = np.unique([post.author or "" for post in posts], return_inverse=True)[1]
    return authors_by_key(keys_of, tf.constant([post.text for post in posts], tf.string), authors)


def _aligned(counts: Counts, keys: NDArray[np.int64]) -> NDArray[np.int64]:
    aligned = np.zeros(len(keys), np.int64)
    aligned[np.searchsorted(keys, counts[0])] = counts[1]
    return aligned
