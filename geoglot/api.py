"""`train`, which joins the Beam job to the training pipeline."""

import gc
import os
from collections.abc import Iterable

import msgspec

from geoglot.errors import GeoglotError
from geoglot.models.registry import DEFAULT_ARCHITECTURE, configure
from geoglot.pipeline.data.dataset import Dataset
from geoglot.pipeline.job_folder import job_folder
from geoglot.pipeline.model import Model, ModelManifest
from geoglot.pipeline.staging import StrPath, folder_path
from geoglot.pipeline.tasks import fingerprint
from geoglot.pipeline.training.checkpoints import Checkpoints
from geoglot.pipeline.training.search import search
from geoglot.pipeline.training.start import with_fresh_validation
from geoglot.pipeline.training.train import Run
from geoglot.pipeline.training.unfinished import checkpoints_of
from geoglot.posts import ReadOptions


def train(
    inputs: Dataset | StrPath | Iterable[StrPath],
    out: StrPath,
    *,
    architecture: str | None = None,
    start_from: StrPath | None = None,
    trials: int | None = None,
    online: bool = False,
    seed: int = 0,
    precision: str = "auto",
    options: ReadOptions | None = None,
    overwrite: bool = False,
    progress: bool = True,
    checkpoint_seconds: float | None = None,
    **settings: object,
) -> str:
    """Trains on a dataset, or on post files, which it prepares first. Returns the model folder.

    After a failure or a kill, the same call goes on from the last checkpoint.

    Args:
        start_from: A trained model to go on from, or "world". It keeps its architecture.
        trials: Search this many random learning rates and L1 and L2 strengths; keep the best.
        online: Make one pass, and score each batch before learning from it.
        precision: `float32`, `bfloat16`, or `auto` for bfloat16 where it is faster.
        checkpoint_seconds: Between checkpoints. By default 10, or 30 times what one takes.
        settings: Changes to the architecture's settings, such as `epochs=5`.
    """
    out = folder_path(out)
    if not 0 <= seed < 2**31:
        raise GeoglotError(f"the seed must be from 0 to {2**31 - 1}, not {seed}")
    if checkpoint_seconds is not None and not checkpoint_seconds >= 0:
        raise GeoglotError(f"checkpoints cannot be {checkpoint_seconds} seconds apart")
    if not isinstance(inputs, Dataset):
        inputs = [inputs] if isinstance(inputs, str | os.PathLike) else list(inputs)
    how = architecture, start_from, trials, online, seed, precision, settings
    job = fingerprint((inputs, options, *how))
    # This comes first, since a kill may have left `start_from` half replaced.
    with job_folder(out, ModelManifest, overwrite, job) as folder:
        if not folder:
            return out
        old = None if start_from is None else Model.load(start_from)
        name = old.manifest.architecture if old else architecture or DEFAULT_ARCHITECTURE
        if architecture not in (None, name):
            raise GeoglotError(f"{start_from} is a {name} model, and cannot become {architecture}")
        if configure(name, settings).epochs not in (None, 1) and online:
            raise GeoglotError("online evaluation is one pass; leave out --epochs")

        run, work = Run(name, settings, old, seed, precision, online, progress), folder.work
        dataset = _dataset(inputs, options, os.path.join(work.path, "dataset"))
        with (
            checkpoints_of(_decisive(run, dataset, trials), folder, checkpoint_seconds) as saved,
            dataset.naming_corrupt_shards(),
        ):
            _trained(run, dataset, trials, os.path.join(work.path, "logs"), saved).save(work.path)
        files = {name: name for name in ModelManifest.own(work.sizes())}
        folder.publish(ModelManifest.load(work.path), files)
    return out


def _decisive(run: Run, dataset: Dataset, trials: int | None) -> dict[str, object]:
    return {
        **configure(run.architecture, run.settings).settings,
        **{name: getattr(run, name) for name in ("architecture", "online", "seed", "precision")},
        "posts": dataset.fingerprint(),
        "starting model": run.start_from and msgspec.json.encode(run.start_from.manifest).decode(),
        "trials": trials and [trials, *sorted(run.settings)],
    }


def _trained(
    run: Run, dataset: Dataset, trials: int | None, logs: str, checkpoints: Checkpoints
) -> Model:
    if run.start_from:
        dataset = with_fresh_validation(dataset, run.start_from)
    if trials is None:
        learner = run.train(dataset, logs, checkpoints)
    else:
        learner = search(run, dataset, trials, logs, checkpoints)
    model = run.finish(learner, dataset)
    del learner  # it may hold a gigabyte, which the next model can use
    gc.collect()
    return run.with_author_model(model, dataset, logs, checkpoints)


def _dataset(paths: Dataset | list[StrPath], options: ReadOptions | None, scratch: str) -> Dataset:
    if isinstance(paths, Dataset):
        return paths
    datasets = [path for path in paths if Dataset.is_at(folder_path(path))]
    if datasets and len(paths) > 1:
        raise GeoglotError(
            f"{datasets[0]} is a dataset, which must be the only input; "
            "prepare all the post files together"
        )
    if datasets:
        return Dataset.open(datasets[0])

    from geoglot.beam_jobs.prepare import prepare

    return prepare(paths, scratch, options=options, overwrite=True)
