"""Turns the paths that a user gives into sources."""

import os
from collections.abc import Iterable
from pathlib import Path

from geoglot.errors import GeoglotError
from geoglot.posts import Source


def find_sources(inputs: str | os.PathLike | Iterable[str | os.PathLike]) -> list[Source]:
    sources = []
    for given in [inputs] if isinstance(inputs, str | os.PathLike) else inputs:
        path = Path(given)
        if str(given) == "-":
            sources.append(Source("-"))
        elif not path.exists():
            raise GeoglotError(f"{path} does not exist. Check the path.")
        else:
            files = sorted(path.rglob("*")) if path.is_dir() else [path]
            sources += [Source(str(file), file.stat().st_size) for file in files if file.is_file()]
    return sources
