"""The functions of the Python API that join several parts of the package."""

import os
import tempfile
from collections.abc import Iterable
from contextlib import ExitStack

from geoglot.errors import GeoglotError
from geoglot.models.registry import DEFAULT_ARCHITECTURE, configure
from geoglot.pipeline.data.dataset import Dataset
from geoglot.pipeline.folders import StrPath
from geoglot.pipeline.model import ModelManifest
from geoglot.pipeline.training.train import train_on_dataset
from geoglot.posts import ReadOptions


def train(
    inputs: Dataset | StrPath | Iterable[StrPath],
    out: StrPath,
    *,
    architecture: str = DEFAULT_ARCHITECTURE,
    seed: int = 0,
    precision: str = "auto",
    options: ReadOptions | None = None,
    overwrite: bool = False,
    progress: bool = True,
    **settings: object,
) -> str:
    """Trains on a dataset, or on post files, which it prepares first. Returns the model folder.

    Args:
        precision: `float32`, `bfloat16`, or `auto` for bfloat16 where the hardware has it.
        settings: Changes to the architecture's settings, such as `epochs=5`.
    """
    out = os.fspath(out)
    configure(architecture, settings)
    ModelManifest.check_free(out, overwrite)
    with ExitStack() as cleanup:
        dataset = inputs if isinstance(inputs, Dataset) else _dataset(inputs, options, cleanup)
        cleanup.enter_context(dataset.naming_corrupt_shards())
        train_on_dataset(
            dataset, out, architecture, settings, seed=seed, precision=precision, progress=progress
        )
    return out


def _dataset(
    inputs: StrPath | Iterable[StrPath], options: ReadOptions | None, cleanup: ExitStack
) -> Dataset:
    paths = [inputs] if isinstance(inputs, str | os.PathLike) else list(inputs)
    datasets = [path for path in paths if Dataset.is_at(os.fspath(path))]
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
