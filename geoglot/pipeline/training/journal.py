"""Records a run's figures: for the manifest, for TensorBoard, and for a log file."""

import math
import os
import time
from typing import Any

import keras
import tensorflow as tf

from geoglot.pipeline.progress import SECONDS_BETWEEN_LINES, log
from geoglot.pipeline.training.checkpoints import Progress

_STEPS_BETWEEN_POINTS = 100


class Journal(keras.callbacks.Callback):
    """Counts the steps, so list it first. Keras's `TensorBoard` would count from 0 after a kill.

    Args:
        lines: Log a line a minute, for where no bar can be drawn.
    """

    def __init__(self, folder: str, progress: Progress, lines: bool) -> None:
        super().__init__()
        self.progress, self.lines = progress, lines
        self.writers = {
            split: tf.summary.create_file_writer(os.path.join(folder, split))
            for split in ("train", "validation")
        }

    def on_epoch_begin(self, epoch: int, logs: Any = None) -> None:
        self.last_line = time.monotonic()

    def on_train_batch_end(self, batch: int, logs: dict[str, float]) -> None:
        self.progress.steps += 1
        if self.progress.steps % _STEPS_BETWEEN_POINTS == 0:
            self._plot("batch", logs, self.progress.steps)
        if self.lines and time.monotonic() > self.last_line + SECONDS_BETWEEN_LINES:
            self.last_line = time.monotonic()
            figures = " - ".join(f"{name}: {value:.4f}" for name, value in logs.items())
            log.info(f"{batch + 1}/{self.params['steps']} - {figures}")

    def on_epoch_end(self, epoch: int, logs: dict[str, float]) -> None:
        self._plot("epoch", logs, epoch)
        for name, value in logs.items():
            figure = value if math.isfinite(value) else None  # JSON has no NaN
            self.progress.history.setdefault(name, []).append(figure)

    def close(self) -> None:
        for writer in self.writers.values():
            writer.close()

    def _plot(self, unit: str, logs: dict[str, float], step: int) -> None:
        for name, value in logs.items():
            with self.writers["validation" if name.startswith("val_") else "train"].as_default():
                tf.summary.scalar(f"{unit}_{name.removeprefix('val_')}", value, step)
