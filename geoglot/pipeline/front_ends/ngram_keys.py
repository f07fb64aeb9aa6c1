"""Hashes a text's character n-grams and words, with integer operations alone."""

import unicodedata
from collections.abc import Callable
from functools import cache

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray
from unidecode import unidecode

from geoglot.models.layers.votes import KINDS
from geoglot.pipeline.data.cleaning import clean

# The lowest bits of a key give its kind. An n-gram's kind is its length.
WORD, WORD_PAIR, HASHTAG, MENTION = range(KINDS - 4, KINDS)

_MULTIPLIER = 0x2545F4914F6CDD1D  # odd, with well-mixed bits
_HASH_BITS = 40
KEY_BITS = _HASH_BITS + (KINDS - 1).bit_length()
_TABLED = 0x20000  # later code points are rare ideographs and tags; they stay as they are
_LONGEST_WORD = 255  # letters past this many still count, but not their order
_SPACE = ord(" ")


@cache
def character_table(transliterate: bool) -> NDArray[np.int64]:
    """For each code point: the step to its lower case, whether words contain it, and the hash and
    the length of its spelling in them. It depends on Python's Unicode version, so models keep it.
    """
    rows = []
    for point in range(_TABLED):
        character = chr(point)
        lower = " " if character.isspace() else character.lower()[0]
        in_words = character == "_" or unicodedata.category(character)[0] in "LMN"
        spelling = lower if in_words else ""
        if transliterate and in_words:
            spelling = unidecode(lower, "preserve").lower().replace(" ", "")
        hashed = sum(ord(each) * pow(_MULTIPLIER, at, 2**64) for at, each in enumerate(spelling))
        rows.append((ord(lower) - point, in_words, (hashed + 2**63) % 2**64 - 2**63, len(spelling)))
    return np.array([*rows, (0, 0, 0, 0)], np.int64)


class NgramKeys:
    """Maps strings `[batch]` to keys, and to the text that each key is from, in rising order.

    N-grams are of the lower-case text as written, in which ł, ø and each emoji keep their identity.
    Words are transliterated, so `Бар`, `Bár` and `bar` are one. A mention is only a whole token.
    """

    def __init__(self, characters: NDArray[np.int64], longest_ngram: int, words: bool) -> None:
        self.longest_ngram, self.words = longest_ngram, words
        self.powers = np.cumprod([1] + [_MULTIPLIER] * _LONGEST_WORD, dtype=np.int64)
        with tf.device("CPU"):
            self.characters = tf.Variable(characters, trainable=False)

    def __call__(self, text: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        keys, owners = self.grid(text, lambda keys: keys)
        cells = tf.where(keys != 0)
        return tf.gather_nd(keys, cells), tf.gather(owners, cells[:, 0])

    def grid(
        self, text: tf.Tensor, number: Callable[[tf.Tensor], tf.Tensor]
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """`number` of each character's keys, `[characters, kinds]`, and each character's text.

        Where a character has no key of a kind, its key is 0, and `number` must keep that 0.
        """
        points = tf.strings.unicode_decode(tf.strings.join([" ", clean(text), " "]), "UTF-8")
        owners = points.value_rowids()
        rows = tf.gather(self.characters, tf.minimum(points.values, _TABLED))
        lower = tf.cast(points.values, tf.int64) + rows[:, 0]
        first = owners != _before(owners, -1)
        kept = tf.where(first | (lower != _SPACE) | (_before(lower, 0) != _SPACE))[:, 0]
        owners, rows, lower = (tf.gather(x, kept) for x in (owners, rows, lower))
        first = owners != _before(owners, -1)

        _, in_word, spelling, length = tf.unstack(rows, 4, axis=1)
        begins = in_word * (1 - _before(in_word, 0))
        starts = tf.where(begins > 0)[:, 0]
        word = tf.cumsum(begins) * in_word  # from 1, and 0 between words
        signs = tf.gather(lower, starts - 1)
        in_mention = tf.gather(tf.pad(signs == ord("@"), [[1, 0]]), word)

        columns = [number(keys) for keys in self._ngrams(lower, first, in_mention)]
        if self.words:
            letters = tf.cumsum(length, exclusive=True)
            letters -= tf.gather(tf.pad(tf.gather(letters, starts), [[1, 0]]), word)
            terms = spelling * tf.gather(self.powers, tf.minimum(letters, _LONGEST_WORD))
            hashes = tf.math.unsorted_segment_sum(terms, word - 1, tf.size(starts))
            for keys in _words(hashes, signs, tf.gather(owners, starts)):
                columns.append(
                    tf.scatter_nd(starts[:, None], number(keys), tf.shape(lower, tf.int64))
                )
        # Stacking along the last axis would copy one integer at a time.
        return tf.transpose(tf.stack(columns or [number(tf.zeros_like(lower))])), owners

    def _ngrams(self, lower: tf.Tensor, first: tf.Tensor, in_mention: tf.Tensor) -> list[tf.Tensor]:
        """For each length, the key of the n-gram that ends at each character, or 0."""
        columns, hashes, whole = [], tf.zeros_like(lower), ~in_mention
        goes_on = ~(first | in_mention)
        for length in range(1, self.longest_ngram + 1):
            if length > 1:
                hashes, whole = _before(hashes, 0), _before(whole, False) & goes_on
            hashes = (hashes + lower + 1) * _MULTIPLIER
            wanted = whole & (lower != _SPACE) if length == 1 else whole
            columns.append(tf.where(wanted, _keys(hashes, length), 0))
        return columns


def _words(hashes: tf.Tensor, signs: tf.Tensor, owners: tf.Tensor) -> list[tf.Tensor]:
    """Each word's keys, or 0: its own, its pair's with the word before, and its hashtag's."""
    hashes *= _MULTIPLIER
    mention = signs == ord("@")
    paired = (owners == _before(owners, -1)) & ~mention & ~_before(mention, True)
    pairs = (tf.bitwise.right_shift(_before(hashes, 0), 7) + hashes) * _MULTIPLIER
    return [
        tf.where(mention, _keys(hashes, MENTION), _keys(hashes, WORD)),
        tf.where(paired, _keys(pairs, WORD_PAIR), 0),
        tf.where(signs == ord("#"), _keys(hashes, HASHTAG), 0),
    ]


def _keys(hashes: tf.Tensor, kind: int) -> tf.Tensor:
    return tf.bitwise.right_shift(hashes, 64 - _HASH_BITS) * KINDS + kind


def _before(values: tf.Tensor, at_start: int | bool) -> tf.Tensor:
    return tf.pad(values, [[1, 0]], constant_values=at_start)[:-1]
