"""SIGKILL at a moment that is counted in steps of the program, so that timing cannot matter."""

import itertools
import multiprocessing
import os
import signal
import sys
import threading
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool

# Every change to a job's files happens between two calls or returns in these modules.
FILE_HANDLING = ("/tasks.py", "/job_folder.py", "/staging.py", "/lib/io/file_io.py")


def die_at(moment, is_step):
    """Kills this process at its step number `moment`. Returns the counter of steps."""
    steps = itertools.count()

    def watch(frame, event, _):
        if event in ("call", "return") and is_step(frame.f_code) and next(steps) == moment:
            os.kill(os.getpid(), signal.SIGKILL)

    threading.setprofile(watch)
    sys.setprofile(watch)
    return steps


def die_on_entering(function_name):
    die_at(0, lambda code: code.co_name == function_name)


def steps_survived(moment, function, *args, **kwargs):
    """Calls `function` in a new process. Returns its steps, or None if it is killed at `moment`."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["tests.warm_start"])
    with ProcessPoolExecutor(1, context) as process:
        try:
            return process.submit(_call, moment, function, args, kwargs).result()
        except BrokenProcessPool:
            return None


def _call(moment, function, args, kwargs):
    steps = die_at(moment, lambda code: code.co_filename.endswith(FILE_HANDLING))
    function(*args, **kwargs)
    sys.setprofile(None)
    return next(steps)
