"""Configuration files that geoglot writes once, and that are the user's from then on."""

import os

import tensorflow as tf

from geoglot.pipeline.folders import write_file
from geoglot.pipeline.staging import gfile, staged

_NOTICE = "# Yours to edit: geoglot writes this file only when it is missing.\n"


def write_once(folder: str, name: str, text: str) -> str:
    """Returns the file's path. It arrives whole, since nothing would ever repair half of one."""
    path = os.path.join(folder, name)
    if not gfile.exists(path):
        with staged(folder) as staging:
            write_file(staging, name, (_NOTICE + text).encode())
            draft = os.path.join(staging, name)
            try:
                gfile.rename(draft, path)
            except tf.errors.AlreadyExistsError:
                gfile.remove(draft)
    return path
