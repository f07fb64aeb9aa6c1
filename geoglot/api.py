"""`train`, which joins the Beam job to the training pipeline."""

import os
import tempfile
from collections.abc import Iterable
from contextlib import ExitStack

from geoglot.errors import GeoglotError
from geoglot.models.registry import DEFAULT_ARCHITECTURE, configure
from geoglot.pipeline.data.dataset import Dataset
from geoglot.pipeline.model import Model, ModelManifest
from geoglot.pipeline.staging import StrPath, folder_path
from geoglot.pipeline.training.search import search
from geoglot.pipeline.training.start import with_fresh_validation
from geoglot.pipeline.training.train import Run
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
    **settings: object,
) -> str:
    """Trains on a dataset, or on post files, which it prepares first. Returns the model folder.

    Args:
        start_from: A trained model to go on from, or "world". It keeps its architecture.
        trials: Search this many random learning rates and L1 and L2 strengths; keep the best.
        online: Make one pass, and score each batch before learning from it.
        precision: `float32`, `bfloat16`, or `auto` for bfloat16 where it is faster.
        settings: Changes to the architecture's settings, such as `epochs=5`.
    """
    out = folder_path(out)
    ModelManifest.replaceable(out, overwrite)
    old = None if start_from is None else Model.load(start_from)
    name = old.manifest.architecture if old else architecture or DEFAULT_ARCHITECTURE
    if architecture not in (None, name):
        raise GeoglotError(f"{start_from} is a {name} model, and cannot become {architecture}")
    if online and configure(name, settings).epochs not in (None, 1):
        raise GeoglotError("online evaluation is one pass; leave out --epochs")
    configure(name, settings)
    if not 0 <= seed < 2**31:
        raise GeoglotError(f"the seed must be from 0 to {2**31 - 1}, not {seed}")

    run = Run(name, settings, old, seed, precision, online, progress)
    with ExitStack() as cleanup:
        dataset = inputs if isinstance(inputs, Dataset) else _dataset(inputs, options, cleanup)
        with dataset.naming_corrupt_shards(), ModelManifest.staged(out, overwrite) as folder:
            if old:
                dataset = with_fresh_validation(dataset, old)
            logs = os.path.join(folder, "logs")
            learner = (
                run.train(dataset, logs) if trials is None else search(run, dataset, trials, logs)
            )
            model = run.finish(learner, dataset)
            del learner  # it may hold a gigabyte, which the next model can use
            run.with_author_model(model, dataset, logs).save(folder)
    return out


def _dataset(
    inputs: StrPath | Iterable[StrPath], options: ReadOptions | None, cleanup: ExitStack
) -> Dataset:
    paths = [inputs] if isinstance(inputs, str | os.PathLike) else list(inputs)
    datasets = [path for path in paths if Dataset.is_at(folder_path(path))]
    if datasets and len(paths) > 1:
        raise GeoglotError(
            f"{datasets[0]} is a dataset, which must be the only input; "
            "prepare all the post files together"
        )
    if datasets:
        return Dataset.open(datasets[0])

    from geoglot.beam_jobs.prepare import prepare

    scratch = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="geoglot-"))
    return prepare(paths, os.path.join(scratch, "dataset"), options=options)
