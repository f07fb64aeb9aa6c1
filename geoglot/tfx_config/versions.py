"""The numbered folders that TF Serving watches for. It serves the highest."""

import os
from collections.abc import Callable

import tensorflow as tf

from geoglot.errors import GeoglotError
from geoglot.pipeline.staging import StrPath, entries, folder_path, gfile, staged


def serving_folder(given: StrPath) -> str:
    serving = folder_path(given)
    if gfile.exists(serving) and not gfile.isdir(serving):
        raise GeoglotError(f"{serving} is a file; give --out a folder")
    return serving


def in_service(serving: str) -> str | None:
    """The folder of the highest version, if there is one."""
    name = max(_numbered(serving), key=int, default=None)
    return name and os.path.join(serving, name)


def add_version(serving: str, write: Callable[[str], None]) -> str:
    """Has `write` make a folder, which gets the next number only when it is whole."""
    with staged(serving) as staging:
        draft = os.path.join(staging, "version")
        write(draft)
        while True:
            number = 1 + max(map(int, _numbered(serving)), default=0)
            version = os.path.join(serving, str(number))
            try:
                gfile.rename(draft, version)
            except tf.errors.OpError:
                # No rename replaces a folder that has files, so of two writers one comes here.
                if not gfile.exists(version):
                    raise
            else:
                return version


def _numbered(serving: str) -> list[str]:
    return [name for name in entries(serving) if name.isascii() and name.isdecimal()]
