"""Self-describing folders: a dataset or model is whole, or has no manifest.

Paths go through `tf.io.gfile`, so a folder may be on any file system that TensorFlow opens.
"""

import io
import os
import secrets
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, ClassVar, Self

import msgspec
import numpy as np
import tensorflow as tf
import zstandard
from numpy.typing import NDArray

from geoglot.errors import GeoglotError

MANIFEST = "manifest.json"
FORMAT_VERSION = 1

_BROKEN_ARCHIVE = (zipfile.BadZipFile, zlib.error, zstandard.ZstdError)

StrPath = str | os.PathLike[str]
gfile = tf.io.gfile


class Manifest(msgspec.Struct, frozen=True, kw_only=True, tag_field="kind"):
    """The base of `manifest.json`. A subclass's tag is `geoglot` and its `noun`."""

    noun: ClassVar[str]
    made_by: ClassVar[str]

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
    def check_free(cls, folder: str, overwrite: bool) -> None:
        """Refuses to replace anything but an empty folder or, on request, one of this kind."""
        if not gfile.exists(folder) or (gfile.isdir(folder) and not gfile.listdir(folder)):
            return
        if not cls.describes(folder):
            raise GeoglotError(
                f"{folder} exists and is not a geoglot {cls.noun}, so it will not be replaced; "
                "choose another --out"
            )
        if not overwrite:
            raise GeoglotError(f"{folder} exists; pass --overwrite to replace it")


@contextmanager
def staged(folder: str) -> Iterator[str]:
    """A new folder to fill. It takes the place of `folder` only when the block has succeeded."""
    folder = folder.rstrip("/") if "://" in folder else os.path.realpath(folder)
    parent, name = os.path.split(folder)
    staging = os.path.join(parent, f"{name}.partial-{secrets.token_hex(4)}")
    replaced = staging + ".replaced"
    try:
        gfile.makedirs(staging)
    except tf.errors.OpError as error:
        raise GeoglotError(f"cannot write {folder}: {error.message}") from None
    try:
        yield staging
        if gfile.exists(folder):
            gfile.rename(folder, replaced)
        gfile.rename(staging, folder)
    finally:
        if gfile.exists(staging):
            gfile.rmtree(staging)
    if gfile.exists(replaced):
        gfile.rmtree(replaced)


@contextmanager
def reading(folder: str) -> Iterator[None]:
    """Reports a missing or broken file of `folder` as the user's problem, not as a crash."""
    try:
        yield
    except (tf.errors.OpError, OSError, EOFError, ValueError, *_BROKEN_ARCHIVE) as error:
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
