"""Holds Ctrl-C and SIGTERM back until the work has been saved."""

import signal
import threading
from typing import Any, Self


class HeldSignals:
    """A context in which the first signal waits for `release`. A second takes effect at once.

    An exception that lands while TensorFlow is building a step's graph can also abort the process.
    A handler that the program has set for itself is left alone.
    """

    def __init__(self) -> None:
        self.waiting: int | None = None
        self._handlers: dict[int, Any] = {}

    def __enter__(self) -> Self:
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM):
                if signal.getsignal(number) in (signal.default_int_handler, signal.SIG_DFL):
                    self._handlers[number] = signal.signal(number, self._hold)
        return self

    def __exit__(self, *_: object) -> None:
        self.release()

    def release(self) -> None:
        while self._handlers:
            signal.signal(*self._handlers.popitem())
        number, self.waiting = self.waiting, None
        if number is not None:
            signal.raise_signal(number)

    def _hold(self, number: int, _: object) -> None:
        if self.waiting is not None:
            self.release()
        self.waiting = number
