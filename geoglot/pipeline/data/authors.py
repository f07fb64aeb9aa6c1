"""Records by author. An author is a hash, and 0 where the post has none."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from geoglot.pipeline.data.dataset import Dataset, Split
from geoglot.pipeline.data.records import RECORDS_AT_ONCE, SCHEMA, Records, parse_all
from geoglot.pipeline.folders import read_arrays, write_arrays
from geoglot.posts.authors import typical_post

AUTHORS_FILE = "authors.npz"
_SAMPLED_POSTS = 500_000
_BYTES_A_RUN = 500_000
_PANEL_ONE_IN, _PANEL_AUTHORS, _PANEL_POSTS_EACH = 8, 50_000, 4
_FINGERPRINT = 2**40


def author_numbers(authors: NDArray[np.int64]) -> NDArray[np.int64]:
    """Numbers the authors from 0. A post with no author counts as an author of its own."""
    distinct = np.where(authors == 0, -1 - np.arange(len(authors)), authors)
    return np.unique(distinct, return_inverse=True)[1]


def posts_by_author(authors: NDArray[np.int64]) -> list[NDArray[np.int64]]:
    """The positions of each author's posts, for the posts that have an author."""
    order = np.argsort(authors, kind="stable")
    order = order[authors[order] != 0]
    return np.split(order, np.flatnonzero(np.diff(authors[order])) + 1) if len(order) else []


def runs_of_authors(authors: NDArray[np.int64], sizes: NDArray[np.integer]) -> list[NDArray]:
    """Cuts posts into runs that are quick to work on. An author's posts share a run.

    Only an author who alone fills more than a run is spread over several.
    """
    order = np.argsort(authors, kind="stable")
    ends = np.cumsum(sizes[order] + 1, dtype=np.int64)
    firsts = ends[np.searchsorted(authors[order], authors[order])]
    run = (firsts + (ends - firsts) // _BYTES_A_RUN * _BYTES_A_RUN) // _BYTES_A_RUN
    return np.split(order, np.flatnonzero(np.diff(run)) + 1)


def sample_of_authors(dataset: Dataset, split: Split) -> Records:
    """Every post of as many of a split's authors as fit in memory."""
    one_in = _one_in(dataset.posts(split))

    def chosen(serialized: tf.Tensor) -> tf.Tensor:
        authors = tf.io.parse_example(serialized, {"author": SCHEMA["author"]})["author"]
        return serialized[(authors != 0) & _sampled(authors, one_in)]

    batches = dataset.serialized(split).batch(RECORDS_AT_ONCE).map(chosen)
    return parse_all(batches)


@dataclass(frozen=True)
class Panel:
    """A few records each of one author in `one_in`."""

    records: list[bytes]
    one_in: int

    @classmethod
    def of(cls, dataset: Dataset) -> "Panel":
        one_in, by_author = _PANEL_ONE_IN, defaultdict[int, list[bytes]](list)
        for batch in dataset.serialized("train").batch(RECORDS_AT_ONCE):
            authors = fingerprints(batch).numpy()
            chosen = _sampled(authors, one_in)
            for author, record in zip(authors[chosen].tolist(), batch[chosen].numpy(), strict=True):
                if len(by_author[author]) < _PANEL_POSTS_EACH:
                    by_author[author].append(record)
            if len(by_author) > _PANEL_AUTHORS:
                one_in *= 2
                for author in [each for each in by_author if not _sampled(each, one_in)]:
                    del by_author[author]
        return cls(list(chain.from_iterable(by_author.values())), one_in)

    def has(self, serialized: tf.Tensor) -> tf.Tensor:
        """Whether each record is by one of its authors."""
        return _sampled(fingerprints(serialized), self.one_in)


def fingerprints(serialized: tf.Tensor) -> tf.Tensor:
    """Of each record's author, or with none of its text."""
    records = tf.io.parse_example(serialized, {name: SCHEMA[name] for name in ("author", "text")})
    of_text = tf.strings.to_hash_bucket_fast(records["text"], _FINGERPRINT)
    return tf.where(records["author"] == 0, of_text, records["author"] % _FINGERPRINT)


@dataclass(frozen=True)
class KnownAuthors:
    """The `fingerprints` of a model's training posts: of every author, or of one in `one_in`."""

    fingerprints: NDArray[np.int64]
    one_in: int = 1

    @classmethod
    def nobody(cls) -> "KnownAuthors":
        return cls(np.zeros(0, np.int64))

    @classmethod
    def read(cls, folder: str) -> "KnownAuthors":
        arrays = read_arrays(folder, AUTHORS_FILE)
        return cls(arrays["fingerprints"], int(arrays["one_in"]))

    def write(self, folder: str) -> None:
        write_arrays(folder, AUTHORS_FILE, vars(self))

    def joined_by(self, dataset: Dataset) -> "KnownAuthors":
        one_in = max(self.one_in, _one_in(dataset.manifest.written))
        records = dataset.serialized("train").concatenate(dataset.serialized("validation"))
        batches = records.batch(RECORDS_AT_ONCE).map(fingerprints).as_numpy_iterator()
        found = [some[_sampled(some, one_in)] for some in chain([self.fingerprints], batches)]
        return KnownAuthors(np.unique(np.concatenate(found)), one_in)

    def known_and_new(self, serialized: tf.Tensor) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """Which records' authors the model certainly knows, and which it certainly does not.

        An author outside the sample is neither.
        """
        theirs = fingerprints(serialized).numpy()
        known = np.isin(theirs, self.fingerprints)
        return known, _sampled(theirs, self.one_in) & ~known

    def count_among(self, authors: NDArray[np.int64]) -> int:
        """How many of these distinct authors the model knows; from a sample, an estimate."""
        found = np.isin(authors % _FINGERPRINT, self.fingerprints)
        return min(int(found.sum() * self.one_in), len(authors))


def labels_of_authors(records: Records, groups: Sequence[NDArray[np.int64]]) -> dict[str, NDArray]:
    """Each author's labels, which are those of their `typical_post`."""
    labels = {name: records[name].numpy() for name in records if name != "text"}
    columns = [labels[name] for name in ("lat", "lon", "country")]
    chosen = [group[typical_post(*(column[group] for column in columns))] for group in groups]
    return {name: values[chosen] for name, values in labels.items()}


def _one_in(posts: int) -> int:
    """A power of two, so that a thinner sample is part of a thicker one."""
    return 2 ** math.ceil(math.log2(max(posts / _SAMPLED_POSTS, 1)))


def _sampled(authors: Any, one_in: int) -> Any:
    # The highest bits choose an author's split, and the lowest their shard.
    return authors // 2**16 % one_in == 0
