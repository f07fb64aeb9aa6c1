"""Writes a folder so that it is never half there, and nothing of the user's is lost."""

import os
import re
import secrets
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

import tensorflow as tf

from geoglot.errors import GeoglotError
from geoglot.pipeline.inputs import WORK

StrPath = str | os.PathLike[str]
gfile = tf.io.gfile

_STAGING = re.compile(rf"partial-[0-9a-f]{{8}}|{WORK}")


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
    existed = gfile.exists(folder)
    staging = make_inside(folder, f"partial-{secrets.token_hex(4)}")
    try:
        yield staging
    except BaseException:
        gfile.rmtree(staging)
        if not existed and not gfile.listdir(folder):
            gfile.rmtree(folder)
        raise
    try:
        move_up(staging, {name: name for name in entries(staging)}, outdated(), last)
    except (GeoglotError, tf.errors.OpError) as error:
        raise GeoglotError(f"the new files are kept in {staging}, because {error}") from None
    gfile.rmtree(staging)


def make_inside(folder: str, name: str) -> str:
    path = os.path.join(folder, name)
    try:
        gfile.makedirs(path)
    except tf.errors.OpError as error:
        raise GeoglotError(f"cannot write in {folder} ({error.message}); choose another") from None
    return path


def move_up(staging: str, files: Mapping[str, str], outdated: Sequence[str], last: str) -> None:
    """Moves files to the folder above. If this is cut short, the same call finishes it.

    Args:
        files: By each new name, the name in `staging`.
    """
    folder = os.path.dirname(staging)
    waiting = [name for name in files if gfile.exists(os.path.join(staging, files[name]))]
    arrived = files.keys() - waiting
    for name in sorted(set(outdated) - arrived, key=lambda name: name != last):
        if gfile.exists(path := os.path.join(folder, name)):
            gfile.rmtree(path) if gfile.isdir(path) else gfile.remove(path)
    for name in sorted(waiting, key=lambda name: name == last):
        gfile.rename(os.path.join(staging, files[name]), os.path.join(folder, name))
