"""Weight averaging."""

from typing import Any

import keras
import tensorflow as tf

_RECENT_SHARE = 0.2
_LONGEST_MEMORY = 2000  # steps


class AverageWeights(keras.callbacks.Callback):
    """Validates, and ends with, an average of the weights over the last fifth of the steps so far.

    Keras's `use_ema` has a fixed memory, so a short run keeps much of its random start, and it
    passes over every weight at every step. This looks at every `interval`-th step.
    List it before `EarlyStopping`, which then keeps averaged weights.
    """

    def __init__(self, interval: int) -> None:
        super().__init__()
        self.interval = interval
        self.steps = self.steps_averaged = 0
        self.swapped = False

    def on_train_begin(self, logs: Any = None) -> None:
        self.pairs = [(weight, tf.Variable(weight)) for weight in self.model.trainable_weights]

    def on_epoch_begin(self, epoch: int, logs: Any = None) -> None:
        self._show_average(False)

    def on_train_batch_end(self, batch: int, logs: Any = None) -> None:
        self.steps += 1
        if self.steps - self.steps_averaged == self.interval:
            self._catch_up()

    def on_test_begin(self, logs: Any = None) -> None:
        self._show_average(True)

    def on_train_end(self, logs: Any = None) -> None:
        self._show_average(True)

    def _catch_up(self) -> None:
        if new_steps := self.steps - self.steps_averaged:
            self.steps_averaged = self.steps
            rate = min(new_steps / min(self.steps * _RECENT_SHARE, _LONGEST_MEMORY), 1.0)
            for weight, average in self.pairs:
                average.assign_sub(rate * (average - weight.value))

    def _show_average(self, wanted: bool) -> None:
        self._catch_up()
        if self.swapped != wanted:
            self.swapped = wanted
            for weight, average in self.pairs:
                held = tf.identity(weight.value)
                weight.assign(average)
                average.assign(held)
