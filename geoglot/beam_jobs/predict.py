"""The bulk `predict` job: post files to a folder of predictions, a shard for each task."""

import dataclasses
import re
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from geoglot.beam_jobs.runners import Runner
from geoglot.beam_jobs.saved_locator import SavedLocator
from geoglot.beam_jobs.stages import Stage, check_counts, repays_processes
from geoglot.errors import GeoglotError
from geoglot.pipeline.folders import Manifest
from geoglot.pipeline.inference.predict import write_predictions
from geoglot.pipeline.inputs import find_sources
from geoglot.pipeline.job_folder import job_folder
from geoglot.pipeline.portions import Portion, portions
from geoglot.pipeline.progress import log
from geoglot.pipeline.staging import StrPath, folder_path
from geoglot.pipeline.tasks import Receipt, Task, WorkFolder, fingerprint
from geoglot.posts import ReadOptions, Tally
from geoglot.posts.writers import WRITERS

_LEAST_TASK_BYTES = 8 * 2**20
# From this size on, two processes save more time than they take to start.
_LARGE_INPUT_BYTES = 32 * 2**20


class ResultShard(msgspec.Struct, frozen=True):
    file: str
    rows: int
    size_bytes: int


class ResultManifest(Manifest, frozen=True, tag="geoglot result"):
    """`read` equals `written` plus the sum of `skipped`. `shards` are in the order of the input."""

    noun = "result"
    made_by = "predict --sharded"
    own_files = rf"part-\d+({'|'.join(map(re.escape, WRITERS))})"

    read: int
    written: int
    skipped: dict[str, int]
    shards: list[ResultShard]


def predict_sharded(
    inputs: StrPath | Iterable[StrPath],
    model: StrPath | None,
    out: StrPath,
    *,
    format: str = "jsonl",
    options: ReadOptions | None = None,
    task_bytes: int | None = None,
    beam_arguments: Sequence[str] = (),
    overwrite: bool = False,
    **loading: Any,
) -> ResultManifest:
    """Writes a row for each post into `out/part-NNNNN.FORMAT`. End to end, they are in input order.

    After a failure or a kill, the same call keeps what was finished and does the rest.

    Args:
        model: A folder that every worker can read, or None for the bundled model.
        task_bytes: About how much of the input, as stored, goes into one shard.
        beam_arguments: Beam's pipeline options, such as `["--runner=DataflowRunner", ...]`.
        loading: The keywords of `geoglot.load`, such as `optimize`.
    """
    out, ending = folder_path(out), f".{format}"
    if ending not in WRITERS:
        formats = ", ".join(known[1:] for known in WRITERS)
        raise GeoglotError(f"cannot write shards as {format!r}; use one of {formats}")
    runner, saved = Runner(beam_arguments), SavedLocator.at(model, loading)
    options = dataclasses.replace(options or ReadOptions(), labels=False)
    parts = portions(find_sources(inputs), options, task_bytes, _LEAST_TASK_BYTES)
    is_large = repays_processes(parts, runner, _LARGE_INPUT_BYTES)
    tasks = [PredictTask(part, saved, ending) for part in parts]

    with job_folder(out, ResultManifest, overwrite, fingerprint(tasks)) as folder:
        if folder:
            receipts = Stage("Locate posts", runner, folder.work).run(tasks, is_large)
            tally = Tally.total(receipt.report.tally for receipt in receipts)
            log.info(tally.summary())
            files, shards = {}, []
            for number, receipt in enumerate(receipts):
                name = f"part-{number:05d}{ending}"
                [(files[name], size_bytes)] = receipt.files.items()
                shards.append(ResultShard(name, receipt.report.rows, size_bytes))
            written = sum(shard.rows for shard in shards)
            check_counts(tally.read, written, tally.skipped)
            folder.publish(ResultManifest(tally.read, written, dict(tally.skipped), shards), files)
    manifest = ResultManifest.load(out)
    log.info(f"Wrote {manifest.written:,} predictions in {out}.")
    return manifest


@dataclass(frozen=True)
class PredictReport:
    tally: Tally
    rows: int


@dataclass(frozen=True)
class PredictTask(Task[PredictReport]):
    portion: Portion
    locator: SavedLocator
    ending: str

    report_type = PredictReport

    def perform(self, work: WorkFolder) -> Receipt[PredictReport]:
        locator, tally, name = self.locator.open(), Tally(), self.name + self.ending
        with work.create(name) as file:
            with closing(WRITERS[self.ending](file, Path(work.path, name))) as writer:
                predictions = locator.locate_posts(self.portion.read(tally))
                write_predictions(predictions, writer, self.portion.options)
                writer.finish()
            size_bytes = file.tell()
        return Receipt(PredictReport(tally, writer.rows), {name: size_bytes})
