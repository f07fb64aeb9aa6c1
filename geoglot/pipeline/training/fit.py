"""Keras `fit`, on every device that there is."""

import contextlib
import math
import sys
from dataclasses import dataclass
from functools import cache

import keras
import tensorflow as tf

from geoglot.errors import GeoglotError
from geoglot.models.architecture import Architecture
from geoglot.pipeline.data.dataset import Dataset
from geoglot.pipeline.training.averaging import AverageWeights
from geoglot.pipeline.training.batches import Batcher, as_written
from geoglot.pipeline.training.checkpoints import Checkpoints, Progress
from geoglot.pipeline.training.journal import Journal
from geoglot.pipeline.training.learner import Learner
from geoglot.pipeline.training.online import online_metrics
from geoglot.pipeline.training.optimizers import OPTIMIZERS
from geoglot.pipeline.training.stopping import Stopping

VALIDATION_POSTS = 20_000
FEWEST_VALIDATION_POSTS = 10
_POSTS_TO_SEE = 20_000_000  # a dataset this large gets one pass, as in the paper
_STAGE = "fit"


@cache
def distribution_strategy() -> tf.distribute.Strategy:
    """MirroredStrategy over the GPUs, or over the logical CPUs, if there are several.

    A second one in a process would give its collectives the numbers of the first one's.
    """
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
    def plan(
        cls, architecture: Architecture, posts: int, replicas: int, progress: Progress
    ) -> "Schedule":
        """Small data gets small batches, so that an epoch still has steps enough to learn in.

        A run keeps its batch size on other devices, since its steps say where in the data it is.
        """
        wanted = architecture.batch_size or min(max(posts // 128, 8), 128 * replicas)
        batch_size = progress.batch_size or math.ceil(wanted / replicas) * replicas
        if batch_size % replicas:
            raise GeoglotError(
                f"this run's batches of {batch_size} cannot be shared among {replicas} devices; "
                "go on with a number that divides it, by CUDA_VISIBLE_DEVICES"
            )
        progress.batch_size = batch_size
        epochs = architecture.epochs or min(
            math.ceil(_POSTS_TO_SEE / posts), architecture.most_epochs
        )
        return cls(batch_size, math.ceil(posts / batch_size), epochs)


def fit(
    learner: Learner,
    dataset: Dataset,
    schedule: Schedule,
    checkpoints: Checkpoints,
    *,
    seed: int,
    logs: str,
    online: bool,
    show_progress: bool,
) -> None:
    """Leaves the network with the weights of its best epoch."""
    network, architecture = learner.network, learner.model.architecture
    progress, weights = checkpoints.progress, network.trainable_weights
    replicas = network.distribute_strategy.num_replicas_in_sync
    with network.distribute_strategy.scope():
        network.compile(
            OPTIMIZERS[architecture.optimizer](architecture.learning_rate),
            network.multitask_losses(),
            weighted_metrics=online_metrics(network) if online else None,
            jit_compile=False,  # it would compile for each batch's shape, and is slower on a CPU
        )
        network.optimizer.build(weights)
    network.train_step, network.test_step = map(as_written, (network.train_step, network.test_step))

    # Every device must get some of a last, short batch.
    batcher = Batcher(learner, dataset, schedule.batch_size)
    posts = dataset.posts("train") // replicas * replicas
    held_out = min(dataset.posts("validation"), VALIDATION_POSTS) // replicas * replicas
    enough = held_out >= FEWEST_VALIDATION_POSTS
    validation = batcher.one_pass("validation", held_out) if enough else None
    epochs, steps = schedule.epochs, schedule.steps_per_epoch
    if online:
        epochs, steps = 1, math.ceil(posts / schedule.batch_size)

    def batches() -> tf.data.Dataset:
        if online:
            return batcher.one_pass("train", posts, seed, progress.steps)
        return batcher.endless(seed, progress.steps)

    bar = show_progress and sys.stderr.isatty()
    journal = Journal(logs, progress, lines=show_progress and not bar)
    averaged = weights if architecture.average_weights else []
    averaging = AverageWeights(averaged, min(steps // 16 + 1, 50), progress)
    stopping = Stopping(weights if enough else [], architecture, checkpoints)

    def variables() -> list[tf.Variable]:
        # The learning rate is left out, so that a run that diverged can go on with a lower one.
        rate = network.optimizer.learning_rate
        kept = [*network.variables, *network.optimizer.variables, *network.metrics_variables]
        values = [variable.value for variable in kept if variable is not rate]
        return [*values, *averaging.averages, *stopping.best]

    if checkpoints.has(_STAGE):  # Keras makes the metrics' variables when it first needs them
        network.evaluate(batcher.one_pass("train", replicas), verbose=0)
    with (
        contextlib.redirect_stdout(sys.stderr),
        contextlib.closing(journal),
        checkpoints.stage(_STAGE, variables),
    ):
        while not progress.finished:
            # Keras starts only at an epoch, so the rest of a broken one is a `fit` of its own.
            epoch, done = divmod(progress.steps, steps)
            network.fit(
                batches(),
                initial_epoch=epoch,
                epochs=epoch + 1 if done else epochs,
                steps_per_epoch=steps - done,
                validation_data=validation,
                callbacks=[journal, averaging, stopping, _Saving(checkpoints, network, done)],
                shuffle=False,
                verbose=1 if bar else 2 if show_progress else 0,
            )
            if network.stop_training or progress.steps >= epochs * steps:
                averaging.show(True)
                stopping.keep_best()
                progress.finished = True


class _Saving(keras.callbacks.Callback):
    """Offers a checkpoint before each step, when every epoch that has ended is accounted for."""

    def __init__(self, checkpoints: Checkpoints, network: keras.Model, steps_done: int) -> None:
        super().__init__()
        self.checkpoints = checkpoints
        self.figures = [each.numpy() for each in network.metrics_variables] if steps_done else []

    def on_epoch_begin(self, epoch: int, logs: object = None) -> None:
        """Keras has just reset the running figures, though the epoch may be half done."""
        for variable, value in zip(self.model.metrics_variables, self.figures, strict=False):
            variable.assign(value)

    def on_train_batch_begin(self, batch: int, logs: object = None) -> None:
        if self.checkpoints.progress.steps:
            self.checkpoints.offer(self._is_finite)

    def _is_finite(self) -> bool:
        weights = self.model.trainable_weights
        return all(tf.reduce_all(tf.math.is_finite(weight.value)) for weight in weights)
