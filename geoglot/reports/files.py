"""Writes a map or a report whole, and never over a file that the user has not given up."""

import os
import secrets
from pathlib import Path

from geoglot.errors import GeoglotError


def check_target(path: str | os.PathLike[str], ending: str, overwrite: bool) -> None:
    """Call it before the work as well, so that a mistake does not cost the wait."""
    target = Path(path)
    if target.suffix.lower() != ending:
        raise GeoglotError(f"{path} does not end in {ending}; give a name that does")
    if not target.parent.is_dir():
        raise GeoglotError(f"there is no local folder {target.parent}; create it, or use another")
    if target.is_dir():
        raise GeoglotError(f"{path} is a folder; give the name of a file")
    if target.exists() and not overwrite:
        raise GeoglotError(f"{path} exists; use another name, or replace it with --overwrite")


def write_file(path: str | os.PathLike[str], ending: str, content: bytes, overwrite: bool) -> None:
    check_target(path, ending, overwrite)
    partial = Path(path).with_name(f".geoglot-{secrets.token_hex(4)}.partial")
    try:
        try:
            partial.write_bytes(content)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise GeoglotError(
            f"cannot write {path} ({error.strerror}); check its folder and the free space"
        ) from None
