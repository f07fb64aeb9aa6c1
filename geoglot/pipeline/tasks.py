"""Tasks that may run anywhere, and any number of times, and the folder that they share.

A task's files are named after all that decides their content. So a job that is run again finds what
is finished, and never takes up what was made from other inputs or settings. Imports no TensorFlow,
which a task that only reads would take longer to start than to run.
"""

import hashlib
import json
import os
import secrets
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any, BinaryIO, ClassVar, Generic, TypeVar

import msgspec
import pyarrow.fs

import geoglot
from geoglot.errors import GeoglotError
from geoglot.pipeline.inputs import absolute

Report = TypeVar("Report")
T = TypeVar("T")

UNFINISHED = ".unfinished"
RECEIPT = ".receipt"


class WorkFolder:
    """Goes through Arrow's file systems, which fetch just the bytes asked for from a bucket."""

    def __init__(self, path: str) -> None:
        self.path = absolute(path)
        if "://" not in path:
            self._system, self._root = pyarrow.fs.LocalFileSystem(), self.path
            return
        try:
            self._system, self._root = pyarrow.fs.FileSystem.from_uri(path)
        except ValueError as error:
            raise GeoglotError(f"cannot write in {path} ({error}); choose another --out") from None

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return WorkFolder, (self.path,)

    def sizes(self) -> dict[str, int | None]:
        """In bytes, by name. A folder has None."""
        listed = self._system.get_file_info(pyarrow.fs.FileSelector(self._root))
        return {file.base_name: file.size for file in listed}

    def open(self, name: str) -> pyarrow.NativeFile:
        return self._system.open_input_file(f"{self._root}/{name}")

    def remove(self, name: str) -> None:
        path = f"{self._root}/{name}"
        is_folder = self._system.get_file_info(path).type == pyarrow.fs.FileType.Directory
        with suppress(FileNotFoundError):
            self._system.delete_dir(path) if is_folder else self._system.delete_file(path)

    @contextmanager
    def create(self, name: str) -> Iterator[BinaryIO]:
        """A file that gets its name when it is whole, however many write it at once."""
        draft = secrets.token_hex(8) + UNFINISHED
        try:
            with self._system.open_output_stream(f"{self._root}/{draft}", None, 2**20) as file:
                yield file
            self._system.move(f"{self._root}/{draft}", f"{self._root}/{name}")
        except BaseException as error:
            with suppress(OSError):
                self.remove(draft)
            if isinstance(error, OSError):
                raise self.cannot_write(
                    os.strerror(error.errno) if error.errno else error
                ) from None
            raise

    def cannot_write(self, cause: object) -> GeoglotError:
        return GeoglotError(
            f"cannot write in {self.path} ({cause}); check its free space and permissions, "
            "and run the same command again to go on"
        )

    # The standard library's JSON, because a file's name need not be valid UTF-8.
    def save(self, name: str, value: object) -> None:
        with self.create(name) as file:
            file.write(json.dumps(msgspec.to_builtins(value)).encode())

    def load(self, name: str, kind: type[T]) -> T:
        with self.open(name) as file:
            return msgspec.convert(json.loads(file.read()), kind, dec_hook=_counter)


def _counter(_: type, counts: dict[str, int]) -> Counter[str]:
    return Counter(counts)


def fingerprint(value: object) -> str:
    """Of a value as it prints, and of the code that will work on it."""
    return hashlib.blake2b(repr(value).encode(), digest_size=12, key=_code()).hexdigest()


@cache
def _code() -> bytes:
    files = sorted(Path(geoglot.__file__).parent.rglob("*.py"))
    return hashlib.blake2b(b"".join(file.read_bytes() for file in files)).digest()


@dataclass(frozen=True)
class Receipt(Generic[Report]):
    report: Report
    files: dict[str, int]
    """What the task wrote, with the sizes."""


class Task(ABC, Generic[Report]):
    """A frozen dataclass whose fields are all that its result depends on."""

    report_type: ClassVar[Any]

    @cached_property
    def name(self) -> str:
        return fingerprint(self)

    @abstractmethod
    def perform(self, work: WorkFolder) -> Receipt[Report]:
        """Writes files whose names start with the task's own."""

    def run(self, work: WorkFolder) -> None:
        work.save(self.name + RECEIPT, self.perform(work))

    def receipt(self, work: WorkFolder, sizes: dict[str, int | None]) -> Receipt[Report] | None:
        """None unless the task is finished, and its files are among `sizes` as it left them."""
        if self.name + RECEIPT not in sizes:
            return None
        try:
            receipt = work.load(self.name + RECEIPT, Receipt[self.report_type])  # type: ignore[name-defined]
        except ValueError:  # as a power cut leaves it
            return None
        return receipt if receipt.files.items() <= sizes.items() else None
