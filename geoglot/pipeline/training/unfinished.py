"""Sees that a run goes on only from checkpoints of the same posts and settings."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import msgspec

from geoglot.errors import GeoglotError
from geoglot.pipeline.job_folder import RUN, JobFolder
from geoglot.pipeline.model import ModelManifest
from geoglot.pipeline.progress import log
from geoglot.pipeline.staging import entries, gfile
from geoglot.pipeline.training.checkpoints import LATEST, Checkpoints
from geoglot.pipeline.training.stopping import DivergedError

_CHECKPOINTS = "checkpoints"
_DEAR_SECONDS = 600


@contextmanager
def checkpoints_of(
    run: Mapping[str, object], folder: JobFolder, interval: float | None
) -> Iterator[Checkpoints]:
    """`run` is all that decides the model. Another run's checkpoints go only on request."""
    work, run = folder.work, msgspec.to_builtins(run)
    checkpoints = os.path.join(work.path, _CHECKPOINTS)

    def saved() -> list[str]:
        runs = (os.path.join(checkpoints, name) for name in entries(checkpoints))
        return [each for each in runs if gfile.exists(os.path.join(each, LATEST))]

    before = work.load(RUN, dict) if RUN in work.sizes() and saved() else None
    changed = [name for name, value in (before or {}).items() if value != run.get(name)]
    if changed:
        found = f"{folder.path} holds an unfinished run that differs in {', '.join(changed)}"
        if not folder.overwrite:
            raise GeoglotError(
                f"{found}; repeat its command to go on, or pass --overwrite to start afresh"
            )
        # Here --overwrite is needed to replace the model, so it may not be meant for the run.
        if ModelManifest.describes(folder.path) and any(
            Checkpoints(each).seconds > _DEAR_SECONDS for each in saved()
        ):
            raise GeoglotError(
                f"{found}; repeat its command to go on, or remove {work.path} to start afresh"
            )
        log.info(f"{found}. Starting afresh.")
    if changed or before is None:
        for name in [RUN, _CHECKPOINTS, *ModelManifest.own(work.sizes())]:
            work.remove(name)
    work.save(RUN, run)
    try:
        yield Checkpoints(os.path.join(checkpoints, "run"), interval)
    except BaseException as error:
        if not saved():
            work.remove(RUN)
        elif isinstance(error, DivergedError):  # so that the remedy counts as the same run
            work.save(RUN, {name: value for name, value in run.items() if name != "learning_rate"})
        raise
