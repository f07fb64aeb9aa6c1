"""Lets Ctrl-C take effect between steps."""

import signal
import threading
from typing import Any

import keras


class InterruptBetweenSteps(keras.callbacks.Callback):
    """A context, and a callback for the `fit` inside it. A second signal interrupts at once.

    An exception that lands while TensorFlow is building the step's graph can abort the process,
    and then nothing is tidied up.
    """

    def __enter__(self) -> "InterruptBetweenSteps":
        self.asked = False
        self.signals = [
            number
            for number in (signal.SIGINT, signal.SIGTERM)
            if signal.getsignal(number) is signal.default_int_handler
            and threading.current_thread() is threading.main_thread()
        ]
        for number in self.signals:
            signal.signal(number, self._note)
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        for number in self.signals:
            signal.signal(number, signal.default_int_handler)
        if kind is None:
            self._stop_if_asked()

    def on_train_batch_end(self, batch: int, logs: Any = None) -> None:
        self._stop_if_asked()

    def on_test_batch_end(self, batch: int, logs: Any = None) -> None:
        self._stop_if_asked()

    def _note(self, *_: object) -> None:
        self._stop_if_asked()
        self.asked = True

    def _stop_if_asked(self) -> None:
        if self.asked:
            raise KeyboardInterrupt
