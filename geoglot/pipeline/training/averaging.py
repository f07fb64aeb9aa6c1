"""Weight averaging."""

from typing import Any

import keras
import tensorflow as tf

from geoglot.pipeline.training.checkpoints import Progress

_RECENT_SHARE = 0.2
_LONGEST_MEMORY = 2000  # steps


class AverageWeights(keras.callbacks.Callback):
    """Validates, and ends with, an average of the weights over the last fifth of the steps so far.

    Keras's `use_ema` has a fixed memory, so a short run keeps much of its random start, and it
    passes over every weight at every step. This looks at every `interval`-th step.
    List it before `Stopping`, which then keeps averaged weights.
    """

    def __init__(self, weights: list[keras.Variable], interval: int, progress: Progress) -> None:
        super().__init__()
        self.weights, self.interval, self.progress = weights, interval, progress
        self.averages = [tf.Variable(weight) for weight in weights]
        self.shown = False

    def on_epoch_begin(self, epoch: int, logs: Any = None) -> None:
        self.show(False)

    def on_train_batch_end(self, batch: int, logs: Any = None) -> None:
        if self.progress.steps - self.progress.steps_averaged == self.interval:
            self._catch_up()

    def on_test_begin(self, logs: Any = None) -> None:
        self.show(True)

    def show(self, wanted: bool) -> None:
        """Swaps the averages into the network, or out of it."""
        if self.shown != wanted:
            self._catch_up()
            self.shown = wanted
            for weight, average in zip(self.weights, self.averages, strict=True):
                held = tf.identity(weight.value)
                weight.assign(average)
                average.assign(held)

    def _catch_up(self) -> None:
        steps = self.progress.steps
        if new_steps := steps - self.progress.steps_averaged:
            self.progress.steps_averaged = steps
            rate = min(new_steps / min(steps * _RECENT_SHARE, _LONGEST_MEMORY), 1.0)
            for weight, average in zip(self.weights, self.averages, strict=True):
                average.assign_sub(rate * (average - weight.value))
