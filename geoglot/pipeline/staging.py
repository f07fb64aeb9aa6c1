"""Writes a folder so that it is never half there, and nothing of the user's is lost."""

import os
import re
import secrets
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import tensorflow as tf

from geoglot.errors import GeoglotError

StrPath = str | os.PathLike[str]
gfile = tf.io.gfile

_STAGING = re.compile(r"partial-[0-9a-f]{8}")


def folder_path(given: StrPath) -> str:
    path = os.fspath(given)
    if not path.strip():
        raise GeoglotError("a folder's path is empty; give one")
    return path if "://" in path else os.path.normpath(os.path.expanduser(path))


def entries(folder: str) -> list[str]:
    """The names in a folder, but for what unfinished runs are writing or have left."""
    names = [name.rstrip("/") for name in gfile.listdir(folder)] if gfile.isdir(folder) else []
    return [name for name in names if not _STAGING.fullmatch(name)]


@contextmanager
def staged(
    folder: str, outdated: Callable[[], Sequence[str]] = tuple, last: str = ""
) -> Iterator[str]:
    """A new folder inside `folder`, whose files move up when the block has succeeded.

    `folder` itself is never renamed, as it may be a mount point or the working directory.

    Args:
        outdated: Names what in `folder` is to be removed first. It may raise, to refuse.
        last: The file that marks `folder` as whole. It is the first to go and the last to arrive.
    """
    staging = os.path.join(folder, f"partial-{secrets.token_hex(4)}")
    existed = gfile.exists(folder)
    try:
        gfile.makedirs(staging)
    except tf.errors.OpError as error:
        raise GeoglotError(f"cannot write in {folder} ({error.message}); choose another") from None
    try:
        yield staging
    except BaseException:
        gfile.rmtree(staging)
        if not existed and not gfile.listdir(folder):
            gfile.rmtree(folder)
        raise
    try:
        for name in sorted(outdated(), key=lambda name: name != last):
            path = os.path.join(folder, name)
            gfile.rmtree(path) if gfile.isdir(path) else gfile.remove(path)
        for name in sorted(entries(staging), key=lambda name: name == last):
            gfile.rename(os.path.join(staging, name), os.path.join(folder, name))
    except (GeoglotError, tf.errors.OpError) as error:
        raise GeoglotError(f"the new files are kept in {staging}, because {error}") from None
    gfile.rmtree(staging)
