"""Deals posts into shuffled shards. These plain functions are the body of the `prepare` job."""

import hashlib
import math
import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

import msgspec
import tensorflow as tf
import zstandard

from geoglot.pipeline.data.dataset import Shard, Split
from geoglot.pipeline.data.encoder import CharacterEncoder
from geoglot.pipeline.data.records import COMPRESSION, serialize, stable_hash
from geoglot.pipeline.staging import gfile
from geoglot.posts import Post

REPEATED = "repeat of an earlier post"

_BATCH = 4096
_INPUT_BYTES_PER_SHARD = 16 * 2**20
_VALIDATION_SHARE = 0.1
_AMPLE_VALIDATION_POSTS = 20_000

ShardKey = tuple[Split, int]


class _Entry(msgspec.Struct, array_like=True):
    """A record on its way to a shard. `digest` picks the shard and the place in it."""

    digest: bytes
    country: str | None
    language: str | None
    record: bytes


class ShardSummary(msgspec.Struct):
    shard: Shard
    repeats: int
    countries: dict[str, int]
    languages: dict[str, int]


@dataclass(frozen=True)
class ShardPlan:
    """With no `validation_share`, a tenth is held out, and what is more than ample goes back."""

    shards: int
    validation_share: float | None

    @classmethod
    def for_input(
        cls, size_bytes: int, shards: int | None = None, validation_share: float | None = None
    ) -> "ShardPlan":
        """Shards that fit in memory."""
        shards = shards or max(4, math.ceil(size_bytes / _INPUT_BYTES_PER_SHARD))
        return cls(shards, validation_share)

    def shard_of(self, post: Post, digest: bytes) -> ShardKey:
        """An author is never in both splits. Without authors, a text is never in both."""
        share = _VALIDATION_SHARE if self.validation_share is None else self.validation_share
        author = stable_hash(post.author or post.text)
        if author < share * 2**63:
            # These shards hold whole authors, so that any of them can change sides.
            return "validation", self.shards + author % math.ceil(self.shards * share)
        return "train", int.from_bytes(digest[-8:]) % self.shards

    def settle(self, summaries: list[ShardSummary], folder: str) -> None:
        """Moves to training the validation shards that are not needed, now that counts are known.

        With few authors, the tenth held out may have most of the posts. Those go back too.
        """
        if self.validation_share is not None:
            return
        total, held_out = sum(summary.shard.posts for summary in summaries), 0
        for summary in summaries:
            shard = summary.shard
            if shard.split == "train":
                continue
            if held_out < _AMPLE_VALIDATION_POSTS and held_out + shard.posts <= total / 2:
                held_out += shard.posts
                continue
            name = shard.file.replace("validation", "train")
            gfile.rename(os.path.join(folder, shard.file), os.path.join(folder, name))
            summary.shard = msgspec.structs.replace(shard, file=name, split="train")


def deal(
    posts: Iterable[Post], source_number: int, plan: ShardPlan, encoder: CharacterEncoder
) -> Iterator[tuple[ShardKey, bytes]]:
    """Encodes one source's posts a batch at a time, and yields a parcel for each shard."""
    numbered = enumerate(posts)
    while batch := list(islice(numbered, _BATCH)):
        records = serialize([post for _, post in batch], encoder)
        parcels = defaultdict(list)
        for (position, post), record in zip(batch, records, strict=True):
            # Ids alone are not enough to tell repeats by: two files may both count from 1.
            identity = f"id {post.id}" if post.id else f"at {source_number} {position}"
            digest = hashlib.blake2b(identity.encode() + record, digest_size=16).digest()
            entry = _Entry(digest, post.country, post.language, record)
            parcels[plan.shard_of(post, digest)].append(entry)
        for key, entries in parcels.items():
            yield key, zstandard.compress(msgspec.msgpack.encode(entries), level=1)


def write_shard(key: ShardKey, parcels: Iterable[bytes], folder: str) -> ShardSummary:
    """Writes a shard in order of digest: a shuffle that is the same on every runner."""
    entries = [
        entry
        for parcel in parcels
        for entry in msgspec.msgpack.decode(zstandard.decompress(parcel), type=list[_Entry])
    ]
    distinct = {entry.digest: entry for entry in entries}
    split, number = key
    name = f"{split}-{number:05d}.tfrecord.gz"
    path = os.path.join(folder, name)
    with tf.io.TFRecordWriter(path, COMPRESSION) as writer:
        for digest in sorted(distinct):
            writer.write(distinct[digest].record)
    return ShardSummary(
        Shard(name, split, len(distinct), gfile.stat(path).length),
        repeats=len(entries) - len(distinct),
        countries=Counter(entry.country for entry in distinct.values() if entry.country),
        languages=Counter(entry.language for entry in distinct.values() if entry.language),
    )
