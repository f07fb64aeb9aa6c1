"""Failures: a full disk, and SIGKILL at a moment counted in steps, so that timing cannot matter."""

import itertools
import multiprocessing
import os
import resource
import signal
import sys
import threading
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager

# Every change to a job's files happens between two calls or returns in these modules.
FILE_HANDLING = ("/tasks.py", "/job_folder.py", "/staging.py", "/lib/io/file_io.py")


@contextmanager
def room_for_files_of(size_bytes):
    """Writing more fails as on a full disk, which a test cannot make without privileges."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size_bytes, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def warm_processes():
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["tests.warm_start"])
    return context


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
    with ProcessPoolExecutor(1, warm_processes()) as process:
        try:
            return process.submit(_call, moment, function, args, kwargs).result()
        except BrokenProcessPool:
            return None


def _call(moment, function, args, kwargs):
    steps = die_at(moment, lambda code: code.co_filename.endswith(FILE_HANDLING))
    function(*args, **kwargs)
    sys.setprofile(None)
    return next(steps)
