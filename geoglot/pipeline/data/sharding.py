"""The second half of the shuffle: buckets gathered from the spills, encoded, and written."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice, pairwise

from geoglot.pipeline.data.dataset import Split
from geoglot.pipeline.data.encoder import CharacterEncoder
from geoglot.pipeline.data.encoding_table import EncodingTable
from geoglot.pipeline.data.records import serialize
from geoglot.pipeline.data.spills import Buckets, distinct_posts, read_buckets
from geoglot.pipeline.data.tfrecords import write_tfrecords
from geoglot.pipeline.folders import read_arrays
from geoglot.pipeline.tasks import Receipt, Task, WorkFolder

_BATCH = 4096
# Each shard reads from each spill, so neither number may grow with the input for ever.
_MOST_SHARDS = 1024
_LEAST_SHARDS = 4
_ENTRY_BYTES_PER_SHARD = 32 * 2**20
_VALIDATION_SHARE = 0.1
_AMPLE_VALIDATION_POSTS = 20_000


@dataclass(frozen=True)
class ShardPlan:
    """With no `validation_share`, a tenth is held out, and what is more than ample goes back."""

    shards: int | None = None
    validation_share: float | None = None

    @property
    def buckets(self) -> Buckets:
        share = _VALIDATION_SHARE if self.validation_share is None else self.validation_share
        return Buckets(self.shards or _MOST_SHARDS, share)

    def runs(self, entry_bytes: int) -> list[tuple[Split, range]]:
        """Each shard's split and buckets, now that the size of the whole is known."""
        buckets, shards = self.buckets, self.shards or _LEAST_SHARDS
        while shards < buckets.training and entry_bytes > shards * _ENTRY_BYTES_PER_SHARD:
            shards *= 2
        held_out = math.ceil(shards * buckets.validation_share)
        edges = [buckets.training * n // shards for n in range(shards + 1)]
        edges += [edges[-1] + buckets.validation * n // held_out for n in range(1, held_out + 1)]
        return [
            ("train" if start < buckets.training else "validation", range(start, stop))
            for start, stop in pairwise(edges)
        ]

    def settle(self, splits: Sequence[Split], posts: Sequence[int]) -> list[Split]:
        """Moves to training the validation shards that are not needed, now that counts are known.

        With few authors, the tenth held out may have most of the posts. Those go back too.
        """
        settled, total, held_out = list(splits), sum(posts), 0
        for number, count in enumerate(posts):
            if splits[number] == "train" or self.validation_share is not None:
                continue
            if held_out < _AMPLE_VALIDATION_POSTS and held_out + count <= total / 2:
                held_out += count
            else:
                settled[number] = "train"
        return settled


@dataclass(frozen=True)
class ShardReport:
    posts: int
    repeats: int
    countries: Counter[str]
    languages: Counter[str]


@dataclass(frozen=True)
class ShardTask(Task[ShardReport]):
    """Writes one shard, in a file with the task's name. It holds one spill open at a time."""

    spill_list: str
    table_file: str
    buckets: range

    report_type = ShardReport

    def perform(self, work: WorkFolder) -> Receipt[ShardReport]:
        entries = [
            entry
            for spill in work.load(self.spill_list, list[str])
            for entry in read_buckets(work, spill, self.buckets)
        ]
        encoder, posts = _encoder(work.path, self.table_file), distinct_posts(entries)
        countries: Counter[str] = Counter()
        languages: Counter[str] = Counter()
        repeats = len(entries)

        def batches() -> Iterator[list[bytes]]:
            nonlocal repeats
            while batch := list(islice(posts, _BATCH)):
                repeats -= len(batch)
                countries.update([post.country for post in batch if post.country])
                languages.update([post.language for post in batch if post.language])
                yield serialize(batch, encoder)

        with work.create(self.name) as file:
            written = write_tfrecords(file, batches())
            size_bytes = file.tell()
        return Receipt(ShardReport(written, repeats, countries, languages), {self.name: size_bytes})


@lru_cache(maxsize=1)
def _encoder(folder: str, table_file: str) -> CharacterEncoder:
    return CharacterEncoder(EncodingTable(**read_arrays(folder, table_file)))
