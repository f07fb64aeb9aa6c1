"""Self-describing folders: a dataset or model is whole, or has no manifest.

Paths go through `tf.io.gfile`, so a folder may be on any file system that TensorFlow opens.
"""

import errno
import io
import os
import re
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from typing import Any, ClassVar, Self

import msgspec
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from geoglot.compression import zstd
from geoglot.errors import GeoglotError
from geoglot.pipeline.inputs import WORK
from geoglot.pipeline.staging import entries, gfile, staged

MANIFEST = "manifest.json"
FORMAT_VERSION = 1

_BROKEN_ARCHIVE = (zipfile.BadZipFile, zlib.error, zstd.ZstdError)


class Manifest(msgspec.Struct, frozen=True, kw_only=True, tag_field="kind"):
    """The base of `manifest.json`. A subclass's tag is `geoglot` and its `noun`."""

    noun: ClassVar[str]
    made_by: ClassVar[str]
    own_files: ClassVar[str]
    """A pattern for the names that geoglot writes. Any other file is the user's, and stays."""

    format_version: int = FORMAT_VERSION

    def write(self, folder: str) -> None:
        write_file(folder, MANIFEST, msgspec.json.format(msgspec.json.encode(self)) + b"\n")

    @classmethod
    def describes(cls, folder: str) -> bool:
        return _header(folder).get("kind") == cls.__struct_config__.tag

    @classmethod
    def load(cls, folder: str) -> Self:
        if not cls.describes(folder):
            raise GeoglotError(
                f"{folder} is not a geoglot {cls.noun}: {_what_it_is(folder)}; "
                f"give a folder that `geoglot {cls.made_by}` finished"
            )
        header = _header(folder)
        if header.get("format_version") != FORMAT_VERSION:
            raise GeoglotError(
                f"{folder} has format version {header.get('format_version')} and this geoglot "
                f"reads version {FORMAT_VERSION}; upgrade geoglot"
            )
        with reading(folder):
            return msgspec.convert(header, cls)

    @classmethod
    def replaceable(cls, folder: str, overwrite: bool) -> list[str]:
        """What a new one replaces in `folder`. That must be empty or, on request, of this kind."""
        names = entries(folder)
        if not names and (gfile.isdir(folder) or not gfile.exists(folder)):
            return []
        # What the user has put beside an unfinished job is no reason to abandon that.
        if gfile.isdir(os.path.join(folder, WORK)) and not cls.own(names):
            return []
        if not cls.describes(folder):
            raise GeoglotError(
                f"{folder} exists and is not a geoglot {cls.noun}, so it will not be replaced; "
                "choose another --out"
            )
        if not overwrite:
            raise GeoglotError(f"{folder} exists; pass --overwrite to replace it")
        return cls.own(names)

    @classmethod
    def own(cls, names: Iterable[str]) -> list[str]:
        return [name for name in names if name == MANIFEST or re.fullmatch(cls.own_files, name)]

    @classmethod
    def staged(cls, folder: str, overwrite: bool) -> AbstractContextManager[str]:
        """Checks now, to save a wasted run, and again at its end."""
        cls.replaceable(folder, overwrite)
        return staged(folder, lambda: cls.replaceable(folder, overwrite), last=MANIFEST)


@contextmanager
def reading(folder: str) -> Iterator[None]:
    """Reports a missing or broken file of `folder` as the user's problem, not as a crash."""
    try:
        yield
    except (tf.errors.OpError, OSError, EOFError, ValueError, *_BROKEN_ARCHIVE) as error:
        if getattr(error, "errno", None) in (errno.ENOSPC, errno.EFBIG, errno.EDQUOT):
            raise GeoglotError(
                f"no room to unpack {folder} in {tempfile.gettempdir()}; make some, or set TMPDIR"
            ) from error
        cause = str(error).strip().splitlines()[0]
        raise GeoglotError(f"{folder} is damaged ({cause}); copy or make it again") from error


def read_file(folder: str, name: str) -> bytes:
    with gfile.GFile(os.path.join(folder, name), "rb") as file:
        return file.read()


def write_file(folder: str, name: str, data: bytes) -> None:
    with gfile.GFile(os.path.join(folder, name), "wb") as file:
        file.write(data)


def read_arrays(folder: str, name: str) -> dict[str, NDArray[Any]]:
    return dict(np.load(io.BytesIO(read_file(folder, name))))


def write_arrays(folder: str, name: str, arrays: Mapping[str, Any]) -> None:
    file = io.BytesIO()
    np.savez_compressed(file, **arrays)
    write_file(folder, name, file.getvalue())


def _header(folder: str) -> dict[str, object]:
    try:
        return msgspec.json.decode(read_file(folder, MANIFEST), type=dict)
    except (tf.errors.OpError, msgspec.DecodeError):
        return {}


def _what_it_is(folder: str) -> str:
    if not gfile.exists(folder):
        return "it does not exist"
    if kind := _header(folder).get("kind"):
        return f"it is a {kind}"
    return f"it has no readable {MANIFEST}"
