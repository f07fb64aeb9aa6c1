"""Writes predictions."""

import json
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from os import PathLike
from typing import IO


class Writer:
    def __init__(self, file: IO[str]) -> None:
        self._file = file

    def write(
        self, fields: Mapping[str, Sequence], columns: Sequence[dict | None] | None = None
    ) -> None:
        for values in zip(*fields.values(), strict=True):
            print(json.dumps(dict(zip(fields, values, strict=True))), file=self._file)


@contextmanager
def open_writer(path: str | PathLike, *, overwrite: bool) -> Iterator[Writer]:
    with nullcontext(sys.stdout) if path == "-" else open(path, "w" if overwrite else "x") as file:
        yield Writer(file)
