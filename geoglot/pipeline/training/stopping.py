"""When training stops, and which weights it keeps."""

import math
from typing import Any

import keras
import tensorflow as tf

from geoglot.errors import GeoglotError
from geoglot.models.architecture import Architecture
from geoglot.pipeline.progress import log
from geoglot.pipeline.training.checkpoints import Checkpoints

_LEAST_GAIN = 0.001


class DivergedError(GeoglotError):
    """The loss is no longer finite."""


class Stopping(keras.callbacks.Callback):
    """Stops at the time limit, at a broken loss, or when the validation loss no longer falls.

    Unlike Keras's `EarlyStopping`, it keeps its state where a checkpoint finds it.
    """

    def __init__(
        self, weights: list[keras.Variable], architecture: Architecture, checkpoints: Checkpoints
    ) -> None:
        super().__init__()
        self.architecture, self.checkpoints = architecture, checkpoints
        self.weights, self.progress = weights, checkpoints.progress
        with tf.device("CPU"):
            self.best = [tf.Variable(weight) for weight in weights]

    def on_train_batch_end(self, batch: int, logs: dict[str, float]) -> None:
        if not math.isfinite(logs["loss"]):
            broken = f"loss is no longer finite at step {self.progress.steps:,}"
            if self.progress.least_loss is None:
                raise DivergedError(
                    f"the {broken}; run again with a lower learning_rate, "
                    "which goes on from the last checkpoint if there is one"
                )
            log.warning(f"The {broken}. Keeping the best epoch before it.")
            self.model.stop_training = True
        seconds = self.checkpoints.seconds - (self.progress.seconds_before_fit or 0)
        if seconds > 60 * (self.architecture.minutes or math.inf):
            self.model.stop_training = True

    def on_epoch_end(self, epoch: int, logs: dict[str, Any]) -> None:
        if "val_loss" not in logs:
            return
        least = self.progress.least_loss
        self.progress.epochs_since_least += 1
        if logs["val_loss"] < (math.inf if least is None else least - _LEAST_GAIN):
            self.progress.least_loss, self.progress.epochs_since_least = logs["val_loss"], 0
            for best, weight in zip(self.best, self.weights, strict=True):
                best.assign(weight.value)
        if self.progress.epochs_since_least >= self.architecture.patience:
            self.model.stop_training = True

    def keep_best(self) -> None:
        if self.progress.least_loss is not None:
            for best, weight in zip(self.best, self.weights, strict=True):
                weight.assign(best)
