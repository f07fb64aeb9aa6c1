"""The output folder of a job that may be killed at any moment and run again."""

import fcntl
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import tensorflow as tf

from geoglot.errors import GeoglotError
from geoglot.pipeline.folders import MANIFEST, Manifest
from geoglot.pipeline.inputs import WORK
from geoglot.pipeline.progress import log
from geoglot.pipeline.staging import gfile, make_inside, move_up
from geoglot.pipeline.tasks import RECEIPT, UNFINISHED, WorkFolder

RUN = "run.json"
"""Describes a training run whose checkpoints are in the work folder."""

_HANDOVER = "handover.json"
_JOB = ".job"


@dataclass(frozen=True)
class _Handover:
    """Saved before the first file moves, so that the next run can move the rest."""

    job: str
    files: dict[str, str]
    outdated: list[str]


@dataclass(frozen=True)
class JobFolder:
    path: str
    kind: type[Manifest]
    overwrite: bool
    job: str
    """A fingerprint of the inputs and settings."""
    work: WorkFolder

    def publish(self, manifest: Manifest, files: Mapping[str, str]) -> None:
        """Gives the work's `files` their final names, which are the keys, and then the manifest."""
        manifest.write(self.work.path)
        files = {**files, MANIFEST: MANIFEST}
        if missing := set(files.values()) - self.work.sizes().keys():
            raise GeoglotError(
                f"{missing.pop()} has vanished from {self.work.path}; "
                "see that no other job writes there, and run the same command again"
            )
        outdated = self.kind.replaceable(self.path, self.overwrite)
        self.work.save(_HANDOVER, _Handover(self.job, files, outdated))
        _hand_over(self.work)


@contextmanager
def job_folder(
    path: str, kind: type[Manifest], overwrite: bool, job: str
) -> Iterator[JobFolder | None]:
    """Holds the folder for this run. Gives None if all that was left to do was to publish.

    A failure leaves finished tasks or checkpoints for the next run, and otherwise nothing.
    """
    try:
        existed = gfile.exists(path)
    except tf.errors.OpError:  # which making it explains
        existed = False
    if not existed:
        make_inside(path, "")
    with _alone_in(path):
        work = WorkFolder(os.path.join(path, WORK))
        if gfile.exists(os.path.join(work.path, _HANDOVER)) and _hand_over(work) == job:
            yield None
            return
        kind.replaceable(path, overwrite)
        if gfile.exists(os.path.join(work.path, RUN)) and kind.made_by != "train":
            raise GeoglotError(f"{path} holds an unfinished training run; choose another --out")
        make_inside(path, WORK)
        try:
            _take_over(work, job)
            yield JobFolder(path, kind, overwrite, job, work)
        except BaseException as error:
            with suppress(OSError, tf.errors.OpError):
                if not _is_worth_keeping(work):
                    gfile.rmtree(work.path)
                if not existed and not gfile.listdir(path):
                    gfile.rmtree(path)
            if isinstance(error, tf.errors.OpError) and work.path in error.message:
                raise work.cannot_write(error.message) from None
            raise


def _is_worth_keeping(work: WorkFolder) -> bool:
    """A folder within may be that of another job, as when `train` prepares its posts."""
    return any(
        name.endswith((RECEIPT, RUN, _HANDOVER))
        or (size is None and gfile.exists(os.path.join(work.path, name, WORK)))
        for name, size in work.sizes().items()
    )


def _take_over(work: WorkFolder, job: str) -> None:
    names, mark = work.sizes(), job + _JOB
    if mark not in names and any(name.endswith(RECEIPT) for name in names):
        log.info("The inputs or settings have changed; the tasks that depend on them start afresh.")
    for name in names:
        if name.endswith((UNFINISHED, _JOB)):
            work.remove(name)
    work.save(mark, None)


def _hand_over(work: WorkFolder) -> str:
    """Moves what is still to be moved, and clears the work away. Returns whose it was."""
    handover = work.load(_HANDOVER, _Handover)
    move_up(work.path, handover.files, handover.outdated, last=MANIFEST)
    for name in work.sizes().keys() - {_HANDOVER}:
        work.remove(name)
    gfile.rmtree(work.path)
    return handover.job


@contextmanager
def _alone_in(folder: str) -> Iterator[None]:
    """The system lets go of the lock when its holder dies, however it dies."""
    if "://" in folder:
        yield
        return
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise GeoglotError(
                f"another job is writing {folder}; wait for it, or choose another --out"
            ) from None
        except OSError:  # a file system without locks, where the tasks' names keep jobs apart
            pass
        yield
    finally:
        os.close(descriptor)
