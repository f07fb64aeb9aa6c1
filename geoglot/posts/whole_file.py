"""Writes a file whole or not at all, and never over one that the user has not given up."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from geoglot.errors import GeoglotError


@contextmanager
def whole_file(target: Path, overwrite: bool) -> Iterator[BinaryIO]:
    """The file gets its name only when the block ends without an error."""
    partial = target.with_name(f".geoglot-{secrets.token_hex(4)}.partial")
    with explained(target):
        check_free(target, overwrite)
        file = partial.open("xb")
    try:
        yield file
        with explained(target):
            file.close()
            check_free(target, overwrite)
            partial.replace(target)
    finally:
        with suppress(OSError):  # a full disk must not hide the error that says so
            file.close()
        partial.unlink(missing_ok=True)


def check_free(target: Path, overwrite: bool) -> None:
    if not target.parent.is_dir():
        raise GeoglotError(f"There is no local folder {target.parent}. Create it, or use another.")
    if target.is_dir():
        raise GeoglotError(f"{target} is a folder. Give the name of a file.")
    if target.exists() and not overwrite:
        raise GeoglotError(f"{target} exists. Use another name, or replace it with --overwrite.")


@contextmanager
def explained(target: Path | None) -> Iterator[None]:
    """Names the file in an error of writing it. None is standard output."""
    try:
        yield
    except OSError as error:
        if target is None:
            raise
        raise GeoglotError(
            f"Cannot write {target}: {error.strerror or error}. Check its folder and free space."
        ) from None
