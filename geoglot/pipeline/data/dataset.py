"""A dataset folder: shards of records, the encoding table and a manifest."""

import hashlib
import os
import random
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Literal

import msgspec
import tensorflow as tf

from geoglot.errors import GeoglotError
from geoglot.pipeline.data.encoding_table import EncodingTable
from geoglot.pipeline.data.records import COMPRESSION, RECORDS_AT_ONCE, Records, parse_all
from geoglot.pipeline.folders import Manifest, read_arrays, reading
from geoglot.pipeline.staging import StrPath, folder_path, gfile

TABLE_FILE = "encoding-table.npz"
_OPEN_SHARDS = 16
_GZIP_TRAILER_BYTES = 8

Split = Literal["train", "validation"]


class Shard(msgspec.Struct, frozen=True):
    file: str
    split: Split
    posts: int
    size_bytes: int


class DatasetManifest(Manifest, frozen=True, tag="geoglot dataset"):
    """`read` equals `written` plus the sum of `skipped`.

    `countries` and `languages` count the training split, the most frequent first.
    """

    noun = "dataset"
    made_by = "prepare"
    own_files = r"encoding-table\.npz|(train|validation)-\d+\.tfrecord\.gz"

    read: int
    written: int
    skipped: dict[str, int]
    countries: dict[str, int]
    languages: dict[str, int]
    encoding_table: str
    shards: list[Shard]


@dataclass(frozen=True)
class Dataset:
    folder: str
    manifest: DatasetManifest

    @staticmethod
    def is_at(path: str) -> bool:
        """Whether `path` is a dataset, whole or not."""
        try:
            return gfile.exists(os.path.join(path, TABLE_FILE))
        except tf.errors.OpError:  # a file, or a file system that only Beam opens
            return False

    @classmethod
    def open(cls, folder: StrPath) -> "Dataset":
        folder = folder_path(folder)
        manifest = DatasetManifest.load(folder)
        for shard in manifest.shards:
            path = os.path.join(folder, shard.file)
            if not gfile.exists(path) or gfile.stat(path).length != shard.size_bytes:
                raise GeoglotError(f"shard {path} is missing or cut short; copy or make it again")
        return cls(folder, manifest)

    @cached_property
    def table(self) -> EncodingTable:
        with reading(self.folder):
            return EncodingTable(**read_arrays(self.folder, TABLE_FILE))

    def posts(self, split: Split) -> int:
        return sum(shard.posts for shard in self.manifest.shards if shard.split == split)

    def summary(self) -> str:
        manifest = self.manifest
        size = sum(shard.size_bytes for shard in manifest.shards) / manifest.written
        skipped = "".join(f"; {count:,} skipped ({why})" for why, count in manifest.skipped.items())
        return (
            f"Prepared {self.posts('train'):,} training and {self.posts('validation'):,} "
            f"validation posts in {len(manifest.shards)} shards, {size:.0f} bytes a post{skipped}."
        )

    def serialized(self, split: Split, seed: int | None = None, skip: int = 0) -> tf.data.Dataset:
        """One pass over a split, several shards at a time. A seed shuffles the shards' order.

        Shards are opened in groups, so that skipping reads only the group in which it ends.
        """
        shards = [shard for shard in self.manifest.shards if shard.split == split]
        if seed is not None:
            random.Random(seed).shuffle(shards)
        while shards and skip >= (group := sum(shard.posts for shard in shards[:_OPEN_SHARDS])):
            shards, skip = shards[_OPEN_SHARDS:], skip - group
        paths = tf.constant([os.path.join(self.folder, shard.file) for shard in shards], tf.string)
        groups = tf.data.Dataset.from_tensor_slices(paths).batch(_OPEN_SHARDS)
        return groups.flat_map(_interleaved).skip(skip)

    def fingerprint(self) -> str:
        """Of every record: a gzip file ends in the checksum of its content."""
        digest = hashlib.blake2b(msgspec.json.encode(self.manifest), digest_size=12)
        for shard in self.manifest.shards:
            with gfile.GFile(os.path.join(self.folder, shard.file), "rb") as file:
                file.seek(shard.size_bytes - _GZIP_TRAILER_BYTES)
                digest.update(file.read())
        return digest.hexdigest()

    def sample(self, split: Split, posts: int) -> Records:
        """Up to `posts` records, without `rows`. Shards are shuffled: any will do."""
        return parse_all(self.serialized(split).take(posts).batch(RECORDS_AT_ONCE))

    def with_records(self, **splits: Sequence[bytes]) -> "Dataset":
        """This dataset, with some splits replaced by records in memory."""
        return _PartlyInMemory(self.folder, self.manifest, _as_tensors(splits))

    @contextmanager
    def naming_corrupt_shards(self) -> Iterator[None]:
        """TensorFlow notices a bad checksum, but does not say in which file."""
        try:
            yield
        except tf.errors.DataLossError:
            for shard in self.manifest.shards:
                path = os.path.join(self.folder, shard.file)
                try:
                    tf.data.TFRecordDataset(path, COMPRESSION).reduce(0, lambda count, _: count + 1)
                except tf.errors.DataLossError:
                    raise GeoglotError(f"shard {path} is corrupt; copy or make it again") from None
            raise


@tf.autograph.experimental.do_not_convert
def _interleaved(paths: tf.Tensor) -> tf.data.Dataset:
    return tf.data.Dataset.from_tensor_slices(paths).interleave(
        partial(tf.data.TFRecordDataset, compression_type=COMPRESSION), cycle_length=_OPEN_SHARDS
    )


@dataclass(frozen=True)
class _PartlyInMemory(Dataset):
    records: Mapping[str, tf.Tensor]

    def posts(self, split: Split) -> int:
        return len(self.records[split]) if split in self.records else super().posts(split)

    def serialized(self, split: Split, seed: int | None = None, skip: int = 0) -> tf.data.Dataset:
        if split not in self.records:
            return super().serialized(split, seed, skip)
        return tf.data.Dataset.from_tensor_slices(self.records[split]).skip(skip)

    def with_records(self, **splits: Sequence[bytes]) -> Dataset:
        return replace(self, records={**self.records, **_as_tensors(splits)})


def _as_tensors(splits: Mapping[str, Sequence[bytes]]) -> dict[str, tf.Tensor]:
    return {name: tf.constant(records, tf.string) for name, records in splits.items()}
