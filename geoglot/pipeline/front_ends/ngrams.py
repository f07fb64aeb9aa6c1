"""The default architecture's front end: which n-grams and words of its vocabulary a text has."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from geoglot.models.architecture import Layout
from geoglot.models.layers.votes import KINDS
from geoglot.models.ngram_mixture import NgramMixture
from geoglot.pipeline.data.authors import author_numbers, runs_of_authors
from geoglot.pipeline.data.dataset import Dataset
from geoglot.pipeline.front_ends.base import POSTS_FOR_VOCABULARY, FrontEnd, State
from geoglot.pipeline.front_ends.ngram_keys import (
    HASHTAG,
    KEY_BITS,
    MENTION,
    WORD,
    NgramKeys,
    character_table,
)

_BYTES_FOR_VOCABULARY = 100_000_000
_KEYS_BETWEEN_MERGES = 6_000_000  # bounds memory
_PIECES = 8
_AUTHOR_BITS = 64 - KEY_BITS  # for a million; `runs_of_authors` gives at most half that


class Ngrams(FrontEnd):
    """Numbers the vocabulary's keys from 1. A text has each number at most once."""

    batch_bytes = 96_000

    def __init__(self, architecture: NgramMixture, layout: Layout, state: State) -> None:
        super().__init__(architecture, layout, state)
        self.keys = _keys_of(architecture, state)
        self.vocabulary = len(state["keys"]) + 1
        # A table of no keys is refused, so key 0, which no n-gram has, takes the padding's number.
        numbers = tf.lookup.KeyValueTensorInitializer(
            np.pad(state["keys"], (1, 0)), np.arange(self.vocabulary, dtype=np.int32)
        )
        with tf.device("CPU"):
            self.numbers = tf.lookup.StaticHashTable(numbers, 0)
        self.resources = [self.numbers]

    @classmethod
    def fit(cls, architecture: NgramMixture, dataset: Dataset) -> State:
        blank = {"characters": character_table(architecture.transliterate)}
        return cls.grow(architecture, blank | {"keys": np.zeros(0, np.int64)}, dataset)

    @classmethod
    def grow(cls, architecture: NgramMixture, state: State, dataset: Dataset) -> State:
        """Adds the keys that enough authors use; if they are too many, the commonest."""
        keys, authors = _count_authors(_keys_of(architecture, state), architecture, dataset)
        surplus = authors - quorums(architecture, keys)
        wanted = np.flatnonzero((surplus >= 0) & ~np.isin(keys, state["keys"]))
        # Common rows lie together, which keeps them in the processor's cache.
        wanted = wanted[np.argsort(-surplus[wanted], kind="stable")[: architecture.max_features]]
        return state | {"keys": np.concatenate([state["keys"], keys[wanted]])}

    def __call__(self, text: tf.Tensor, language: tf.Tensor) -> tf.RaggedTensor:
        ids, owners = self._uses(text) if tf.executing_eagerly() else self._traced_uses(text)
        return tf.RaggedTensor.from_value_rowids(
            ids, owners, tf.size(text, tf.int64), validate=False
        )

    @cached_property
    def _traced_uses(self) -> Callable[[tf.Tensor], tuple[tf.Tensor, tf.Tensor]]:
        """Training has several graphs that read text, and this is most of each."""
        strings = tf.TensorSpec([None], tf.string)
        return tf.function(self._uses, input_signature=[strings], autograph=False)

    def _uses(self, text: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        numbers, owners = self.keys.grid(text, self.numbers.lookup)
        uses = tf.cast(numbers, tf.int64) + tf.bitwise.left_shift(owners, 32)[:, None]
        uses = uses[numbers > 0]
        # A few texts at a time, so that the kernel's hash table stays in the processor's cache.
        firsts = np.arange(_PIECES + 1) * tf.size(text, tf.int64) // _PIECES
        starts = tf.searchsorted(uses, tf.bitwise.left_shift(firsts, 32))
        pieces = tf.split(uses, starts[1:] - starts[:-1], num=_PIECES)
        uses = tf.concat([tf.unique(piece).y for piece in pieces], axis=0)
        return tf.bitwise.bitwise_and(uses, 2**32 - 1), tf.bitwise.right_shift(uses, 32)


def quorums(architecture: NgramMixture, keys: NDArray[np.int64]) -> NDArray[np.int64]:
    """How many authors must use each key. A word used once can name a place; an n-gram rarely."""
    whole = np.isin(keys % KINDS, (WORD, HASHTAG, MENTION))
    return np.where(whole, architecture.word_authors, architecture.ngram_authors)


def _keys_of(architecture: NgramMixture, state: State) -> NgramKeys:
    return NgramKeys(state["characters"], architecture.longest_ngram, architecture.words)


def _count_authors(
    keys_of: NgramKeys, architecture: NgramMixture, dataset: Dataset
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The keys in a sample of the posts that will be counted, and how many authors use each."""
    samples = [dataset.sample("train", POSTS_FOR_VOCABULARY)]
    if architecture.count_validation and dataset.posts("validation"):
        samples.insert(0, dataset.sample("validation", POSTS_FOR_VOCABULARY))
    texts, authors = (tf.concat([s[name] for s in samples], 0) for name in ("text", "author"))
    sizes = tf.strings.length(texts).numpy()
    posts = np.searchsorted(np.cumsum(sizes), _BYTES_FOR_VOCABULARY) + 1
    return authors_by_key(keys_of, texts[:posts], author_numbers(authors.numpy()[:posts]))


def authors_by_key(
    keys_of: NgramKeys, texts: tf.Tensor, authors: NDArray[np.int64]
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The keys of `texts`, sorted, and how many authors use each."""
    found, counts = [], []
    for run in runs_of_authors(authors, tf.strings.length(texts).numpy()):
        keys, owners = keys_of(tf.gather(texts, run))
        # One sort of both in one integer is many times as fast as hashing either.
        own = np.unique(authors[run], return_inverse=True)[1]
        pairs = np.sort(keys.numpy() << _AUTHOR_BITS | own[owners.numpy()])
        distinct = pairs[np.diff(pairs, prepend=~pairs[:1]) != 0]
        keys, users = np.unique(distinct >> _AUTHOR_BITS, return_counts=True)
        found.append(keys)
        counts.append(users)
        if sum(map(len, found[1:])) > _KEYS_BETWEEN_MERGES:
            found, counts = ([each] for each in _merged(found, counts))
    return _merged(found, counts)


def _merged(
    found: list[NDArray[np.int64]], counts: list[NDArray[np.int64]]
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    keys, which = np.unique(np.concatenate(found), return_inverse=True)
    return keys, np.bincount(which, np.concatenate(counts), len(keys)).astype(np.int64)
