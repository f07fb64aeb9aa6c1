"""The `prepare` job: post files to a dataset.

    Create(sources) -> FlatMap(read, encode, deal) -> GroupByKey(shard) -> Map(write)

This shape runs on every runner. Beam's own text source, TFRecord sink and metrics do not, so the
job reads and writes for itself, and its counts travel as data and come back in files.
"""

import os
import pickle
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import apache_beam as beam
import msgspec
from apache_beam.options.pipeline_options import PipelineOptions

from geoglot.beam_jobs.runners import pipeline_options, runs_in_this_process
from geoglot.errors import GeoglotError
from geoglot.pipeline.data.dataset import TABLE_FILE, Dataset, DatasetManifest
from geoglot.pipeline.data.encoder import CharacterEncoder
from geoglot.pipeline.data.encoding_table import EncodingTable, build_table
from geoglot.pipeline.data.placed import with_a_place
from geoglot.pipeline.data.sharding import (
    REPEATED,
    ShardKey,
    ShardPlan,
    ShardSummary,
    deal,
    write_shard,
)
from geoglot.pipeline.folders import read_arrays, read_file, write_arrays, write_file
from geoglot.pipeline.inputs import find_sources
from geoglot.pipeline.progress import log
from geoglot.pipeline.staging import StrPath, folder_path, gfile
from geoglot.posts import ReadOptions, Source, Tally, read_source

_REPORTS = "reports"
_FAILURE = "failure.txt"
_TALLIES = ("tallies", 0)


def prepare(
    inputs: StrPath | Iterable[StrPath],
    out: StrPath,
    *,
    options: ReadOptions | None = None,
    shards: int | None = None,
    validation_share: float | None = None,
    beam_arguments: Sequence[str] = (),
    overwrite: bool = False,
) -> Dataset:
    """Encodes the posts that have coordinates or a country into a dataset folder.

    Args:
        shards: Training shards. By default there is one for each 16 MB of input.
        validation_share: The share of authors held out. By default a tenth, or less if that is
            far more than 20,000 posts.
        beam_arguments: Beam's pipeline options, such as `["--runner=DataflowRunner", ...]`.
    """
    out = folder_path(out)
    if shards is not None and shards < 1:
        raise GeoglotError(f"the number of shards must be 1 or more, not {shards}")
    if validation_share is not None and not 0 <= validation_share < 1:
        raise GeoglotError(f"the validation share must be in [0, 1), not {validation_share}")
    beam_options = pipeline_options(beam_arguments)
    sources = find_sources(inputs)
    if any(source.is_stdin for source in sources) and not runs_in_this_process(beam_options):
        raise GeoglotError("Beam's workers cannot read standard input; save it to a file first")

    plan = ShardPlan.for_input(sum(s.size_bytes for s in sources), shards, validation_share)
    with DatasetManifest.staged(out, overwrite) as folder:
        table = build_table()
        write_arrays(folder, TABLE_FILE, vars(table))
        tally, summaries = _Job(folder, plan, options or ReadOptions()).run(sources, beam_options)
        log.info(tally.summary())
        plan.settle(summaries, folder)
        manifest_of(tally, summaries, table).write(folder)
    dataset = Dataset.open(out)
    log.info(dataset.summary())
    return dataset


@dataclass(frozen=True)
class _Job:
    folder: str
    plan: ShardPlan
    options: ReadOptions

    def run(
        self, sources: Sequence[Source], beam_options: PipelineOptions
    ) -> tuple[Tally, list[ShardSummary]]:
        reports = os.path.join(self.folder, _REPORTS)
        gfile.makedirs(reports)
        try:
            with beam.Pipeline(options=beam_options) as pipeline:
                _ = (
                    pipeline
                    | "List sources" >> beam.Create(list(enumerate(sources)))
                    | "Encode posts" >> beam.FlatMapTuple(self.encode)
                    | "Gather shards" >> beam.GroupByKey()
                    | "Write shards" >> beam.MapTuple(self.write)
                )
        except Exception:
            # Each runner wraps a worker's exception in its own way; the file is the same on all.
            if gfile.exists(os.path.join(reports, _FAILURE)):
                raise GeoglotError(read_file(reports, _FAILURE).decode()) from None
            raise
        files = {name: read_file(reports, name) for name in sorted(gfile.listdir(reports))}
        gfile.rmtree(reports)
        tally = pickle.loads(files.pop(_report_name(_TALLIES)))
        return tally, [msgspec.json.decode(data, type=ShardSummary) for data in files.values()]

    def encode(self, number: int, source: Source) -> Iterator[tuple[tuple[str, int], bytes]]:
        tally = Tally()
        posts = with_a_place(read_source(source, self.options, tally), tally)
        try:
            yield from deal(posts, number, self.plan, _encoder(self.folder))
        except GeoglotError as error:
            write_file(os.path.join(self.folder, _REPORTS), _FAILURE, str(error).encode())
            raise
        yield _TALLIES, pickle.dumps((number, tally))

    def write(self, key: ShardKey, parcels: Iterable[bytes]) -> None:
        if tuple(key) == _TALLIES:
            total = Tally()
            for _, tally in sorted(map(pickle.loads, parcels), key=lambda pair: pair[0]):
                total.add(tally)
            report = pickle.dumps(total)
        else:
            report = msgspec.json.encode(write_shard(key, parcels, self.folder))
        write_file(os.path.join(self.folder, _REPORTS), _report_name(key), report)


@lru_cache(maxsize=1)
def _encoder(folder: str) -> CharacterEncoder:
    return CharacterEncoder(EncodingTable(**read_arrays(folder, TABLE_FILE)))


def _report_name(key: tuple[str, int]) -> str:
    return "{}-{:05d}".format(*key)


def manifest_of(
    tally: Tally, summaries: list[ShardSummary], table: EncodingTable
) -> DatasetManifest:
    written = sum(summary.shard.posts for summary in summaries)
    skipped = tally.skipped + Counter({REPEATED: sum(summary.repeats for summary in summaries)})
    if written + skipped.total() != tally.read:
        raise GeoglotError(
            f"the runner lost or repeated records: {tally.read:,} read, but {written:,} written "
            f"and {skipped.total():,} skipped; use another runner"
        )
    if not written:
        raise GeoglotError(
            f"no usable posts in {tally.read:,} records; "
            "a post needs coordinates or a country to be trained on"
        )
    training = [summary for summary in summaries if summary.shard.split == "train"]
    return DatasetManifest(
        read=tally.read,
        written=written,
        skipped=dict(skipped),
        countries=_most_common(summary.countries for summary in training),
        languages=_most_common(summary.languages for summary in training),
        encoding_table=table.fingerprint(),
        shards=[summary.shard for summary in summaries],
    )


def _most_common(counts: Iterable[dict[str, int]]) -> dict[str, int]:
    total: Counter[str] = Counter()
    for count in counts:
        total.update(count)
    return dict(sorted(total.items(), key=lambda pair: (-pair[1], pair[0])))
