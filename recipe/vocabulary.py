"""Chooses the keys that the model has rows for: few, and none that only one person uses."""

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

FEWEST_AUTHORS = 2
ROWS = 305_000

# Of the rows, after the names' own. The rest go to the keys that are most used over all.
_TWEET_ROWS, _PHRASE_ROWS = 0.51, 0.16
# What one use of a key is worth, by its kind. A long n-gram mostly repeats its word.
_KIND_WORTH = {1: 2.5, 2: 1.2, 3: 1.0, 4: 0.85, 5: 0.65, WORD: 2.5, WORD_PAIR: 0.3, HASHTAG: 2.5}
# A language is put in its largest country anyway, so that country's rare words change little.
_LARGEST_COUNTRIES, _LARGEST_WORTH = 3, 0.5
_OPEN_WORTH = 0.4  # of a phrase or a name, beside a real author
_COMMON_NGRAM_AUTHORS, _COMMON_WORD_AUTHORS = 20, 6
_OBSCURE_VOTES = 10

# Scripts in which a name is seldom a word of its own, and the n-grams that spell it there.
_JOINED_SCRIPTS = {
    2: re.compile("[\u3400-\u9fff\uac00-\ud7af]"),  # Han, Hangul
    3: re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff]"),  # Thai to kana
}

Counts = tuple[NDArray[np.int64], NDArray[np.int64]]


@dataclass(frozen=True)
class Vocabulary:
    """
    Attributes:
        keys: The most used first.
        common: Whether each is in common use, and only an obscure name or a part of one. Names do
            not vote on these, or Chinese cities would own "ing", and Buenos Aires "buenos".
    """

    keys: NDArray[np.int64]
    common: NDArray[np.bool_]


def choose_vocabulary(
    corpus: Corpus, keys_of: NgramKeys, rows: int = ROWS, with_held_out: bool = False
) -> Vocabulary:
    """The keys that spell the names, and then the most used.

    A key is from open sources or from `FEWEST_AUTHORS` real authors, and is never a mention.
    The held-out tweets have a say only if they are to be counted.
    """
    tweets = list(dict.fromkeys(corpus.parts["tweets"]))
    tweets += corpus.held_out["tweets"] if with_held_out else []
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
    spelling, whole_names = _name_keys(corpus.votes["names"], keys_of)
    chosen = allowed & np.isin(keys, spelling)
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
    fewest = np.where(kinds < WORD, _COMMON_NGRAM_AUTHORS, _COMMON_WORD_AUTHORS)
    common = (real + _OPEN_WORTH * phrases >= fewest) & ~np.isin(keys, whole_names)
    common |= (kinds >= WORD) & (names < _OBSCURE_VOTES) & (real + phrases >= names / 2)
    return Vocabulary(keys[order], common[order])


def _name_keys(
    votes: Sequence[Post], keys_of: NgramKeys
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The keys that it takes to know the names, and those that are a whole name.

    It takes each name's words, a short one's pair of words, and short n-grams where words run on.
    """
    names = sorted({post.text for post in votes})
    keys, owners = (each.numpy() for each in keys_of(tf.constant(names, tf.string)))
    kinds = keys % KINDS
    words = np.bincount(owners[kinds == WORD], minlength=len(names))[owners]
    whole = (kinds == WORD) & (words == 1) | (kinds == WORD_PAIR) & (words == 2)
    wanted = (kinds == WORD) | whole
    for length, script in _JOINED_SCRIPTS.items():
        joined = np.array([bool(script.search(name)) for name in names], bool)[owners]
        wanted |= joined & (kinds == length)
    return keys[wanted], keys[whole]


def _count(posts: Sequence[Post], keys_of: NgramKeys) -> Counts:
    authors = np.unique([post.author or "" for post in posts], return_inverse=True)[1]
    return authors_by_key(keys_of, tf.constant([post.text for post in posts], tf.string), authors)


def _aligned(counts: Counts, keys: NDArray[np.int64]) -> NDArray[np.int64]:
    aligned = np.zeros(len(keys), np.int64)
    aligned[np.searchsorted(keys, counts[0])] = counts[1]
    return aligned
