"""The `prepare` job: post files to a dataset, by a shuffle on disk.

portions of the input --Deal posts--> spills --Write shards--> TFRecords
"""

from collections import Counter
from collections.abc import Iterable, Sequence

from geoglot.beam_jobs.runners import Runner
from geoglot.beam_jobs.stages import Stage, check_counts, repays_processes
from geoglot.errors import GeoglotError
from geoglot.pipeline.data.dataset import TABLE_FILE, Dataset, DatasetManifest, Shard
from geoglot.pipeline.data.encoding_table import build_table
from geoglot.pipeline.data.sharding import ShardPlan, ShardReport, ShardTask
from geoglot.pipeline.data.spills import SpillReport, SpillTask
from geoglot.pipeline.folders import write_arrays
from geoglot.pipeline.inputs import find_sources
from geoglot.pipeline.job_folder import JobFolder, job_folder
from geoglot.pipeline.portions import portions
from geoglot.pipeline.progress import log
from geoglot.pipeline.staging import StrPath, folder_path
from geoglot.pipeline.tasks import RECEIPT, Receipt, fingerprint
from geoglot.posts import ReadOptions, Tally

REPEATED = "repeat of an earlier post"

_LEAST_TASK_BYTES = 16 * 2**20
# From these sizes on, two processes save more time than they take to start.
_LARGE_INPUT_BYTES = 64 * 2**20
_LARGE_POSTS = 750_000


def prepare(
    inputs: StrPath | Iterable[StrPath],
    out: StrPath,
    *,
    options: ReadOptions | None = None,
    shards: int | None = None,
    validation_share: float | None = None,
    task_bytes: int | None = None,
    beam_arguments: Sequence[str] = (),
    overwrite: bool = False,
) -> Dataset:
    """Encodes the posts that have coordinates or a country into a dataset folder.

    After a failure or a kill, the same call keeps what was finished and does the rest.

    Args:
        shards: Training shards. By default there are 4 to 1,024, by the size of the posts.
        validation_share: The share of authors held out. By default a tenth, or less if that is
            far more than 20,000 posts.
        task_bytes: About how much of the input, as stored, one task reads.
        beam_arguments: Beam's pipeline options, such as `["--runner=DataflowRunner", ...]`.
    """
    out = folder_path(out)
    if shards is not None and shards < 1:
        raise GeoglotError(f"the number of shards must be 1 or more, not {shards}")
    if validation_share is not None and not 0 <= validation_share < 1:
        raise GeoglotError(f"the validation share must be in [0, 1), not {validation_share}")
    runner, plan = Runner(beam_arguments), ShardPlan(shards, validation_share)
    parts = portions(find_sources(inputs), options or ReadOptions(), task_bytes, _LEAST_TASK_BYTES)
    is_large = repays_processes(parts, runner, _LARGE_INPUT_BYTES)

    with job_folder(out, DatasetManifest, overwrite, fingerprint((parts, plan))) as folder:
        if folder:
            tasks = [SpillTask(part, plan.buckets) for part in parts]
            spills = Stage("Deal posts", runner, folder.work).run(tasks, is_large)
            tally = Tally.total(spill.report.tally for spill in spills)
            log.info(tally.summary())
            if not tally.posts:
                for task in tasks:
                    folder.work.remove(task.name + RECEIPT)
                raise GeoglotError(
                    f"no usable posts in {tally.read:,} records; "
                    "a post needs coordinates or a country to be trained on"
                )
            _write_dataset(spills, tally, plan, runner, folder)
    dataset = Dataset.open(out)
    log.info(dataset.summary())
    return dataset


def _write_dataset(
    spills: list[Receipt[SpillReport]],
    tally: Tally,
    plan: ShardPlan,
    runner: Runner,
    folder: JobFolder,
) -> None:
    # What all the tasks need goes in files, as a runner limits the size of a pipeline.
    table, names = build_table(), [name for spill in spills for name in spill.files]
    table_file, spill_list = f"{table.fingerprint()}.npz", f"{fingerprint(names)}.json"
    write_arrays(folder.work.path, table_file, vars(table))
    folder.work.save(spill_list, names)

    runs = plan.runs(sum(spill.report.entry_bytes for spill in spills))
    tasks = [ShardTask(spill_list, table_file, buckets) for _, buckets in runs]
    receipts = Stage("Write shards", runner, folder.work).run(tasks, tally.posts >= _LARGE_POSTS)

    splits = plan.settle([split for split, _ in runs], [r.report.posts for r in receipts])
    files, written = {TABLE_FILE: table_file}, []
    for number, (split, receipt) in enumerate(zip(splits, receipts, strict=True)):
        if receipt.report.posts:
            name = f"{split}-{number:05d}.tfrecord.gz"
            [(files[name], size_bytes)] = receipt.files.items()
            written.append((Shard(name, split, receipt.report.posts, size_bytes), receipt.report))
    folder.publish(manifest_of(tally, written, table.fingerprint()), files)


def manifest_of(
    tally: Tally, shards: list[tuple[Shard, ShardReport]], encoding_table: str
) -> DatasetManifest:
    written = sum(shard.posts for shard, _ in shards)
    skipped = tally.skipped + Counter({REPEATED: sum(report.repeats for _, report in shards)})
    check_counts(tally.read, written, skipped)
    training = [report for shard, report in shards if shard.split == "train"]
    return DatasetManifest(
        read=tally.read,
        written=written,
        skipped=dict(skipped),
        countries=_most_common(report.countries for report in training),
        languages=_most_common(report.languages for report in training),
        encoding_table=encoding_table,
        shards=[shard for shard, _ in shards],
    )


def _most_common(counts: Iterable[Counter[str]]) -> dict[str, int]:
    total = sum(counts, Counter[str]())
    return dict(sorted(total.items(), key=lambda pair: (-pair[1], pair[0])))
