"""Keras `fit`, on every device that there is."""

import contextlib
import math
import sys
import time
from dataclasses import dataclass

import keras
import tensorflow as tf

from geoglot.errors import GeoglotError
from geoglot.models.architecture import Architecture
from geoglot.pipeline.data.dataset import Dataset
from geoglot.pipeline.progress import log
from geoglot.pipeline.training.averaging import AverageWeights
from geoglot.pipeline.training.batches import Batcher
from geoglot.pipeline.training.interrupts import InterruptBetweenSteps
from geoglot.pipeline.training.learner import Learner
from geoglot.pipeline.training.online import online_metrics
from geoglot.pipeline.training.optimizers import OPTIMIZERS

VALIDATION_POSTS = 20_000
FEWEST_VALIDATION_POSTS = 10
_LEAST_GAIN = 0.001
_POSTS_TO_SEE = 20_000_000  # a dataset this large gets one pass, as in the paper
_STEPS_BETWEEN_LOGS = 100
_SECONDS_BETWEEN_LINES = 60


class DivergedError(GeoglotError):
    """The loss is no longer finite."""


def distribution_strategy() -> tf.distribute.Strategy:
    """MirroredStrategy over the GPUs, or over the logical CPUs, if there are several."""
    devices = tf.config.list_logical_devices("GPU") or tf.config.list_logical_devices("CPU")
    if len(devices) > 1:
        return tf.distribute.MirroredStrategy([device.name for device in devices])
    return tf.distribute.get_strategy()


@dataclass(frozen=True)
class Schedule:
    batch_size: int
    steps_per_epoch: int
    epochs: int

    @classmethod
    def plan(cls, architecture: Architecture, posts: int, replicas: int) -> "Schedule":
        """Small data gets small batches, so that an epoch still has steps enough to learn in."""
        batch_size = architecture.batch_size or min(max(posts // 128, 8), 128 * replicas)
        batch_size = math.ceil(batch_size / replicas) * replicas
        epochs = architecture.epochs or min(
            math.ceil(_POSTS_TO_SEE / posts), architecture.most_epochs
        )
        return cls(batch_size, math.ceil(posts / batch_size), epochs)


def fit(
    learner: Learner,
    dataset: Dataset,
    schedule: Schedule,
    *,
    seed: int,
    logs: str,
    online: bool,
    progress: bool,
) -> dict[str, list[float]]:
    """Leaves the network with the weights of its best epoch, and returns the figures by epoch."""
    network, architecture = learner.network, learner.model.architecture
    replicas = network.distribute_strategy.num_replicas_in_sync
    batcher = Batcher(learner, dataset, schedule.batch_size)
    with network.distribute_strategy.scope():
        network.compile(
            OPTIMIZERS[architecture.optimizer](architecture.learning_rate),
            network.multitask_losses(),
            weighted_metrics=online_metrics(network) if online else None,
            jit_compile=False,  # it would compile for each batch's shape, and is slower on a CPU
        )

    # Every device must get some of a last, short batch.
    held_out = min(dataset.posts("validation"), VALIDATION_POSTS) // replicas * replicas
    if held_out < FEWEST_VALIDATION_POSTS:
        held_out = 0
    bar = progress and sys.stderr.isatty()
    callbacks = [
        _Watch(architecture.minutes, lines=progress and not bar),
        keras.callbacks.TensorBoard(logs, write_graph=False, update_freq=_STEPS_BETWEEN_LOGS),
    ]
    if architecture.average_weights:
        callbacks.append(AverageWeights(interval=min(schedule.steps_per_epoch // 16 + 1, 50)))
    if held_out:
        callbacks.append(
            keras.callbacks.EarlyStopping(
                min_delta=_LEAST_GAIN, patience=architecture.patience, restore_best_weights=True
            )
        )
    if online:
        batches = batcher.one_pass("train", dataset.posts("train") // replicas * replicas, seed)
    else:
        batches = batcher.endless(seed)
    with contextlib.redirect_stdout(sys.stderr), InterruptBetweenSteps() as interrupts:
        history = network.fit(
            batches,
            epochs=1 if online else schedule.epochs,
            steps_per_epoch=None if online else schedule.steps_per_epoch,
            validation_data=batcher.one_pass("validation", held_out) if held_out else None,
            callbacks=[interrupts, *callbacks],
            shuffle=False,
            verbose=1 if bar else 2 if progress else 0,
        )
    return history.history


class _Watch(keras.callbacks.Callback):
    """Stops at the time limit or a broken loss. Where no bar can be drawn, logs a line a minute."""

    def __init__(self, minutes: float | None, lines: bool) -> None:
        super().__init__()
        self.lines = lines
        self.has_good_epoch = False
        self.deadline = time.monotonic() + 60 * (minutes or math.inf)

    def on_epoch_begin(self, epoch: int, logs: object = None) -> None:
        self.last_line = time.monotonic()

    def on_epoch_end(self, epoch: int, logs: dict[str, float]) -> None:
        self.has_good_epoch |= math.isfinite(logs.get("val_loss", math.nan))

    def on_train_batch_end(self, batch: int, logs: dict[str, float]) -> None:
        if not math.isfinite(logs["loss"]):
            if not self.has_good_epoch:
                raise DivergedError("the loss is no longer finite; try a lower learning_rate")
            log.warning("The loss is no longer finite. Keeping the best epoch before it.")
            self.model.stop_training = True
        now = time.monotonic()
        self.model.stop_training |= now > self.deadline
        if self.lines and now > self.last_line + _SECONDS_BETWEEN_LINES:
            self.last_line = now
            figures = " - ".join(f"{name}: {value:.4f}" for name, value in logs.items())
            log.info(f"{batch + 1}/{self.params['steps']} - {figures}")
