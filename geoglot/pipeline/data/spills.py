"""The first half of a shuffle on disk: posts dealt into buckets, and spilled to files.

A spill is an index and then a compressed parcel for each bucket. A shard is a run of buckets, so it
takes one stretch of each spill. An entry is a digest and then the packed post: sorting entries
shuffles them, and brings repeats together.
"""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from hashlib import blake2b
from itertools import accumulate, count, pairwise
from typing import BinaryIO

import msgspec
import numpy as np

from geoglot.compression import FAST_AND_CHECKED, zstd
from geoglot.errors import GeoglotError
from geoglot.pipeline.data.hashing import stable_hash
from geoglot.pipeline.data.placed import with_a_place
from geoglot.pipeline.portions import Portion
from geoglot.pipeline.tasks import RECEIPT, Receipt, Task, WorkFolder
from geoglot.posts import Post, Tally

_DIGEST_BYTES = 16
_OFFSET = np.dtype("<u8")
# Tweet ids have been this long since 2010. One that ends in zeros may have been rounded.
_TWEET_ID = re.compile(r"[0-9]{15,20}(?<!000)")

_pack = msgspec.msgpack.Encoder().encode
_unpack_post = msgspec.msgpack.Decoder(Post).decode
_unpack_parcel = msgspec.msgpack.Decoder(list[bytes]).decode


@dataclass(frozen=True)
class Buckets:
    """The first `training` buckets are for training, and those after them for validation."""

    training: int
    validation_share: float

    @property
    def validation(self) -> int:
        return math.ceil(self.training * self.validation_share)

    def deal(self, posts: Iterable[Post]) -> Iterator[tuple[int, bytes]]:
        """Each post's bucket and entry.

        An author is never in both splits. Without authors, a text is never in both.
        """
        training, validation = self.training, self.validation
        held_out = self.validation_share * 2**63
        for position, post in enumerate(posts):
            packed, owner = _pack(post), post.author or post.text
            if not post.id:
                identity = b"%d %s" % (position, packed)
            elif _TWEET_ID.fullmatch(post.id) and post.id != post.author:
                identity = f"{post.id} {owner}".encode()
            else:  # Two files may both count from 1.
                identity = packed
            digest = blake2b(identity, digest_size=_DIGEST_BYTES).digest()
            if (author := stable_hash(owner)) < held_out:
                # These buckets hold whole authors, so that any of them can change sides.
                yield training + author % validation, digest + packed
            else:
                yield int.from_bytes(digest[-4:]) % training, digest + packed


def distinct_posts(entries: list[bytes]) -> Iterator[Post]:
    """In an order that is random, and the same however the entries came. Sorts `entries`."""
    entries.sort()
    previous = b""
    for entry in entries:
        digest, post = entry[:_DIGEST_BYTES], _unpack_post(entry[_DIGEST_BYTES:])
        if digest != previous or not post.id:
            yield post
        previous = digest


@dataclass(frozen=True)
class SpillReport:
    tally: Tally
    entry_bytes: int


@dataclass(frozen=True)
class SpillTask(Task[SpillReport]):
    """Reads a portion of the input, and spills whenever it holds `spill_bytes` of entries."""

    portion: Portion
    buckets: Buckets
    spill_bytes: int = 128 * 2**20

    report_type = SpillReport

    def perform(self, work: WorkFolder) -> Receipt[SpillReport]:
        tally, files, entry_bytes = Tally(), {}, 0
        entries = self.buckets.deal(with_a_place(self.portion.read(tally), tally))
        for number in count():
            parcels, held = self._fill(entries)
            if not held:
                break
            name = f"{self.name}-{number}.spill"
            with work.create(name) as file:
                _write_spill(file, parcels)
                files[name] = file.tell()
            entry_bytes += held
            del parcels
        return Receipt(SpillReport(tally, entry_bytes), files)

    def _fill(self, entries: Iterator[tuple[int, bytes]]) -> tuple[list[list[bytes]], int]:
        parcels: list[list[bytes]] = [
            [] for _ in range(self.buckets.training + self.buckets.validation)
        ]
        held = 0
        for bucket, entry in entries:
            parcels[bucket].append(entry)
            held += len(entry)
            if held >= self.spill_bytes:
                break
        return parcels, held


def _write_spill(file: BinaryIO, parcels: list[list[bytes]]) -> None:
    compressor = zstd.ZstdCompressor(options=FAST_AND_CHECKED)
    packed = [
        compressor.compress(_pack(parcel), compressor.FLUSH_FRAME) if parcel else b""
        for parcel in parcels
    ]
    offsets = accumulate(map(len, packed), initial=(len(packed) + 1) * _OFFSET.itemsize)
    file.write(np.fromiter(offsets, _OFFSET).tobytes())
    for parcel in packed:
        file.write(parcel)


def read_buckets(work: WorkFolder, spill: str, buckets: range) -> list[bytes]:
    """The entries that one spill has in a run of buckets."""
    try:
        with work.open(spill) as file:
            size = _OFFSET.itemsize
            index = file.read_at((len(buckets) + 1) * size, buckets.start * size)
            offsets = np.frombuffer(index, _OFFSET).tolist()
            first = offsets[0]
            if offsets != sorted(offsets) or not 0 < first <= offsets[-1] <= file.size():
                raise ValueError("its index is wrong")
            data = file.read_at(offsets[-1] - first, first)
        parcels = (data[start - first : stop - first] for start, stop in pairwise(offsets))
        return [
            entry
            for parcel in parcels
            if parcel
            for entry in _unpack_parcel(zstd.decompress(parcel))
        ]
    except (FileNotFoundError, ValueError, zstd.ZstdError):
        work.remove(spill.partition("-")[0] + RECEIPT)
        raise GeoglotError(
            f"{work.path}/{spill} is damaged or gone; run the same command again to remake it"
        ) from None
