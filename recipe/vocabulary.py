"""Chooses the keys that the model has rows for: few, and none that could point to a person."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from geoglot.models.layers.votes import KINDS
from geoglot.pipeline.front_ends.ngram_keys import MENTION, WORD, WORD_PAIR, NgramKeys
from geoglot.pipeline.front_ends.ngrams import authors_by_key
from geoglot.posts import Post
from recipe.corpus import Corpus

FEWEST_AUTHORS = 3
ROWS = 290_000

# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul, in which a name is seldom a word of its own.
_JOINED_SCRIPT = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff\uac00-\ud7af]")
_JOINED_LENGTHS = (2, 3)
_MOST_WORDS_PAIRED = 2
# What one user of a key is worth, beside an author of tweets.
_EXTRA_WORTH, _PHRASE_WORTH, _NAME_WORTH = 0.4, 0.2, 0.15
_COMMON_AUTHORS = 20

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
    groups = tweets + corpus.extras, tweets, corpus.votes["phrases"], corpus.votes["names"]
    counts = [_count(posts, keys_of) for posts in groups]
    keys = np.unique(np.concatenate([found for found, _ in counts]))
    real, tweeted, phrases, names = (_aligned(each, keys) for each in counts)

    kinds = keys % KINDS
    allowed = (kinds != MENTION) & ((real >= FEWEST_AUTHORS) | (phrases + names > 0))
    worth = tweeted + _EXTRA_WORTH * (real - tweeted) + _PHRASE_WORTH * phrases
    worth += _NAME_WORTH * names
    needed = np.isin(keys, _spelling_keys(corpus.votes["names"], keys_of))
    chosen = np.lexsort((-worth, ~needed, ~allowed))[: min(rows, allowed.sum())]
    # Common rows lie together, which keeps them in the processor's cache.
    chosen = chosen[np.argsort(-worth[chosen], kind="stable")]
    common = (kinds < WORD) & (real + phrases >= _COMMON_AUTHORS)
    return Vocabulary(keys[chosen], common[chosen])


def _spelling_keys(votes: Sequence[Post], keys_of: NgramKeys) -> NDArray[np.int64]:
    """Each name's words, a short one's pair of words, and short n-grams where words run on."""
    names = sorted({post.text for post in votes})
    keys, owners = (each.numpy() for each in keys_of(tf.constant(names, tf.string)))
    kinds = keys % KINDS
    joined = np.array([bool(_JOINED_SCRIPT.search(name)) for name in names], bool)[owners]
    short = np.array([len(name.split()) <= _MOST_WORDS_PAIRED for name in names], bool)[owners]
    pairs = (kinds == WORD_PAIR) & short
    return keys[(kinds == WORD) | pairs | joined & np.isin(kinds, _JOINED_LENGTHS)]


def _count(posts: Sequence[Post], keys_of: NgramKeys) -> Counts:
    authors = np.unique([post.author or "" for post in posts], return_inverse=True)[1]
    return authors_by_key(keys_of, tf.constant([post.text for post in posts], tf.string), authors)


def _aligned(counts: Counts, keys: NDArray[np.int64]) -> NDArray[np.int64]:
    aligned = np.zeros(len(keys), np.int64)
    aligned[np.searchsorted(keys, counts[0])] = counts[1]
    return aligned
