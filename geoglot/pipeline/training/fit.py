"""Keras `fit`, on every device that there is."""

import contextlib
import math
import sys
from dataclasses import dataclass

import keras
import tensorflow as tf

from geoglot.errors import GeoglotError
from geoglot.models.architecture import Architecture
from geoglot.models.network import Network
from geoglot.pipeline.data.dataset import Dataset
from geoglot.pipeline.front_ends import FrontEnd
from geoglot.pipeline.training.averaging import AverageWeights
from geoglot.pipeline.training.batches import Batcher
from geoglot.pipeline.training.optimizers import FusedAdam

VALIDATION_POSTS = 20_000
_MOST_EPOCHS = 30
_POSTS_TO_SEE = 20_000_000  # a dataset this large gets one pass, as in the paper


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
        epochs = architecture.epochs or min(math.ceil(_POSTS_TO_SEE / posts), _MOST_EPOCHS)
        return cls(batch_size, math.ceil(posts / batch_size), epochs)


def fit(
    network: Network,
    architecture: Architecture,
    front_end: FrontEnd,
    dataset: Dataset,
    *,
    seed: int,
    logs: str,
    progress: bool,
) -> dict[str, list[float]]:
    """Leaves `network` with the weights of its best epoch, and returns the losses by epoch."""
    strategy = network.distribute_strategy
    replicas = strategy.num_replicas_in_sync
    schedule = Schedule.plan(architecture, dataset.posts("train"), replicas)
    batcher = Batcher(front_end, dataset.labels, network.targets, schedule.batch_size)
    # Every device must get some of the last validation batch.
    held_out = min(dataset.posts("validation"), VALIDATION_POSTS) // replicas * replicas

    with strategy.scope():
        optimizer = FusedAdam(architecture.learning_rate)
        # XLA would compile once for each batch length, and on a CPU its code is slower anyway.
        network.compile(optimizer, network.multitask_losses(), jit_compile=False)

    callbacks = [_StopWhenNotFinite(), keras.callbacks.TensorBoard(logs, write_graph=False)]
    if architecture.average_weights:
        callbacks.append(AverageWeights(interval=min(schedule.steps_per_epoch // 16 + 1, 50)))
    validation = None
    if held_out:
        validation = batcher.one_pass(dataset.serialized("validation").take(held_out))
        validation = validation.apply(
            tf.data.experimental.assert_cardinality(math.ceil(held_out / schedule.batch_size))
        )
        callbacks.append(
            keras.callbacks.EarlyStopping(patience=architecture.patience, restore_best_weights=True)
        )
    with contextlib.redirect_stdout(sys.stderr):
        history = network.fit(
            batcher.endless(dataset.serialized("train", seed), seed, architecture.input_dropout),
            epochs=schedule.epochs,
            steps_per_epoch=schedule.steps_per_epoch,
            validation_data=validation,
            callbacks=callbacks,
            shuffle=False,
            verbose=(1 if sys.stderr.isatty() else 2) if progress else 0,
        )
    return history.history


class _StopWhenNotFinite(keras.callbacks.Callback):
    def on_train_batch_end(self, batch: int, logs: dict[str, float]) -> None:
        if not math.isfinite(logs["loss"]):
            raise GeoglotError("the loss is no longer finite; try a lower learning_rate")
