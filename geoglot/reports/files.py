"""The file of a map or a report."""

import os
from pathlib import Path

from geoglot.errors import GeoglotError
from geoglot.posts.whole_file import check_free, explained, whole_file


def check_target(path: str | os.PathLike[str], ending: str, overwrite: bool) -> None:
    """Call it before the work, so that a mistake does not cost the wait."""
    if Path(path).suffix.lower() != ending:
        raise GeoglotError(f"{path} does not end in {ending}; give a name that does")
    check_free(Path(path), overwrite)


def write_file(path: str | os.PathLike[str], content: bytes, overwrite: bool) -> None:
    with whole_file(Path(path), overwrite) as file, explained(Path(path)):
        file.write(content)
