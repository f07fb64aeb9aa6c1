"""Watches a training run's checkpoints, to stop it at a step."""

import json
import os
import signal
import threading
import time
from contextlib import suppress

import pytest

import geoglot
from geoglot.pipeline.inputs import WORK


def saved(out, run="run"):
    with suppress(FileNotFoundError):
        latest = out / WORK / "checkpoints" / run / "checkpoint.json"
        return json.loads(latest.read_text())["progress"]


def wait_for(step, out, is_running, run="run"):
    while is_running() and (saved(out, run) or {"steps": -1})["steps"] < step:
        time.sleep(0.002)


def interrupt_at(step, dataset, out, run="run", **options):
    ended = threading.Event()

    def press_ctrl_c():
        wait_for(step, out, lambda: not ended.is_set(), run)
        if not ended.is_set():
            os.kill(os.getpid(), signal.SIGINT)

    # A job in a shell's background starts with SIGINT ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=press_ctrl_c).start()
    try:
        with pytest.raises(KeyboardInterrupt):
            geoglot.train(dataset, out, **options)
    finally:
        ended.set()
        signal.signal(signal.SIGINT, before)
