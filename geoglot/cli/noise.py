"""Keeps geoglot's progress on standard error, and TensorFlow's and Beam's logs off it."""

import importlib
import logging
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

# Keras imports these if it can, for features that geoglot does not use. That takes seconds.
_KERAS_EXTRAS = ("matplotlib", "scipy.signal", "sklearn")


def set_up_logging(verbose: bool) -> None:
    progress = logging.getLogger("geoglot")
    progress.handlers, progress.propagate = [logging.StreamHandler()], False
    progress.setLevel(logging.INFO)
    if verbose:
        logging.basicConfig(level=logging.INFO)
        return
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    logging.basicConfig(handlers=[logging.NullHandler()])
    warnings.simplefilter("ignore")


def import_tensorflow_quietly() -> None:
    """Its native code writes to standard error before it has read its log level."""
    sys.stderr.flush()
    saved = os.dup(2)
    try:
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        with _as_if_missing(*_KERAS_EXTRAS):
            importlib.import_module("tensorflow").get_logger().setLevel(logging.ERROR)
    finally:
        os.dup2(saved, 2)
        os.close(saved)


@contextmanager
def _as_if_missing(*modules: str) -> Iterator[None]:
    hidden = [name for name in modules if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        yield
    finally:
        for name in hidden:
            del sys.modules[name]
