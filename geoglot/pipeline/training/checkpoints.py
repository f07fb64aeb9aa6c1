"""Saves a training run as it goes, so that the same command can go on after a kill."""

import dataclasses
import os
import secrets
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

import msgspec
import tensorflow as tf

from geoglot.errors import GeoglotError
from geoglot.pipeline.folders import read_file, write_file
from geoglot.pipeline.model import Model
from geoglot.pipeline.progress import log
from geoglot.pipeline.staging import entries, gfile
from geoglot.pipeline.training.interrupts import HeldSignals

LATEST = "checkpoint.json"

_LEAST_SECONDS = 10
_WORK_A_SAVE = 30  # so that saving takes 3% of the time at most
_START = "start"

Variables = Callable[[], Sequence[tf.Variable]]


@dataclass
class Progress:
    """All of a run's state that is not in variables."""

    seconds: float = 0.0
    seconds_before_fit: float | None = None
    posts_counted: int = 0
    counting_seconds: float = 0.0
    batch_size: int | None = None
    steps: int = 0
    steps_averaged: int = 0
    least_loss: float | None = None
    epochs_since_least: int = 0
    history: dict[str, list[float | None]] = field(default_factory=dict)
    finished: bool = False
    trial_losses: list[float | None] = field(default_factory=list)


@dataclass
class _Latest:
    progress: Progress = field(default_factory=Progress)
    parts: dict[str, str] = field(default_factory=dict)
    """The folder of the starting model, and of each stage's variables."""


class Checkpoints:
    """Those of one run. New files are written beside the old, and one rename makes them current.

    Args:
        folder: With none, nothing is saved.
        interval: In seconds. By default it grows with the time that a save takes.
    """

    def __init__(self, folder: str = "", interval: float | None = None) -> None:
        self.folder, self.interval = folder, interval
        latest = _Latest()
        if folder and gfile.exists(os.path.join(folder, LATEST)):
            with self._reading():
                latest = msgspec.json.decode(read_file(folder, LATEST), type=_Latest)
        self.progress, self._parts = latest.progress, latest.parts
        self._unsaved: dict[str, Callable[[str], object]] = {}
        self._changing: dict[str, Callable[[str], object]] = {}
        self._signals = HeldSignals()
        self._began = time.monotonic() - self.progress.seconds
        self._due = time.monotonic() + (_LEAST_SECONDS if interval is None else interval)

    @property
    def seconds(self) -> float:
        """Spent on the run, in this process and up to the checkpoint that it went on from."""
        return time.monotonic() - self._began

    def within(self, name: str) -> "Checkpoints":
        """For a further run of the same command."""
        return Checkpoints(self.folder and f"{self.folder}-{name}", self.interval)

    def has(self, stage: str) -> bool:
        return stage in self._parts

    def starting_model(self, make: Callable[[], Model]) -> Model:
        """It is kept, because fitting centres on several threads does not repeat exactly."""
        if not self.has(_START):
            model = make()
            self._unsaved[_START] = model.save
            return model
        done = self.progress
        log.info(
            f"Going on from the checkpoint after step {done.steps:,}."
            if done.steps
            else f"Going on from the checkpoint after {done.posts_counted:,} posts were counted."
        )
        return Model.load(os.path.join(self.folder, self._parts[_START]))

    @contextmanager
    def stage(self, name: str, variables: Variables) -> Iterator[None]:
        """Restores the variables that the block changes. The block calls `offer` between steps."""
        if self.has(name):
            with self._reading():
                tf.train.Checkpoint(all=list(variables())).read(
                    os.path.join(self.folder, self._parts[name], name)
                ).assert_consumed()

        def write(folder: str) -> None:
            tf.train.Checkpoint(all=list(variables())).write(os.path.join(folder, name))

        self._changing, before = {name: write}, dataclasses.replace(self.progress)
        with self._signals:
            yield
            if self.progress != before:
                self._unsaved |= self._changing
            if self._signals.waiting or (self.progress.finished and self._parts):
                self.save()
        if self.progress.finished:  # lets go of the variables, which may be gigabytes
            self._unsaved, self._changing = {}, {}

    def offer(self, is_sound: Callable[[], bool] = lambda: True) -> None:
        """Saves if it is time, or if a signal waits, which then takes effect."""
        if not self._signals.waiting and time.monotonic() < self._due:
            return
        if is_sound():
            self._unsaved |= self._changing
            self.save()
        if self._signals.waiting:
            self._signals.release()

    def save(self) -> None:
        if not self.folder:
            return
        started, parts = time.monotonic(), dict(self._parts)
        self._tidy()  # what a failed save left would take the room that this one needs
        try:
            for name, write in self._unsaved.items():
                parts[name] = f"{name}-{secrets.token_hex(4)}"
                gfile.makedirs(path := os.path.join(self.folder, parts[name]))
                write(path)
                _flush(path)
            latest = _Latest(dataclasses.replace(self.progress, seconds=self.seconds), parts)
            gfile.makedirs(draft := os.path.join(self.folder, "draft"))
            write_file(draft, LATEST, msgspec.json.encode(latest))
            _flush(draft)
            gfile.rename(*(os.path.join(at, LATEST) for at in (draft, self.folder)), overwrite=True)
            self._parts, self._unsaved = parts, {}
        except (tf.errors.OpError, OSError) as error:
            cause = str(error).strip().splitlines()[0].rpartition("; ")[2]
            raise GeoglotError(
                f"cannot save a checkpoint in {self.folder} ({cause}); make room there and in the "
                "temporary folder, and run the same command again to go on from the last one"
            ) from None
        self._tidy()
        if self._signals.waiting:
            log.info("Saved a checkpoint. Run the same command again to go on.")
        wait = max(_LEAST_SECONDS, _WORK_A_SAVE * (time.monotonic() - started))
        self._due = time.monotonic() + (wait if self.interval is None else self.interval)

    def discard(self, name: str) -> None:
        """Removes the checkpoints of a further run."""
        if self.folder and gfile.exists(folder := f"{self.folder}-{name}"):
            gfile.rmtree(folder)

    def _tidy(self) -> None:
        for name in set(entries(self.folder)) - {LATEST, *self._parts.values()}:
            gfile.rmtree(os.path.join(self.folder, name))

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (tf.errors.OpError, AssertionError, ValueError) as error:
            raise GeoglotError(
                f"the checkpoint in {self.folder} is damaged, or from another version of geoglot; "
                "remove that folder to start afresh"
            ) from error


def _flush(folder: str) -> None:
    """So that after a power cut, the current checkpoint is not one that never reached the disk."""
    for parent, _, names in os.walk(folder):  # which finds nothing in a bucket
        for name in names:
            with open(os.path.join(parent, name), "rb") as file:
                os.fsync(file.fileno())
