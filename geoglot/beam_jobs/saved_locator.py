"""How a worker gets the model that its job started with."""

import hashlib
import os
import threading
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from geoglot.errors import GeoglotError
from geoglot.pipeline.inference.locator import Locator, load
from geoglot.pipeline.inputs import absolute
from geoglot.pipeline.model import WORLD_FOLDER, ModelManifest, model_folder
from geoglot.pipeline.staging import StrPath, entries, gfile
from geoglot.posts.archives import file_blocks

_loading = threading.Lock()


@dataclass(frozen=True)
class SavedLocator:
    """`folder` is None for the bundled model, which each worker has in its own installation."""

    folder: str | None
    version: str
    loading: tuple[tuple[str, Any], ...]

    @classmethod
    def at(cls, model: StrPath | None, loading: dict[str, Any]) -> "SavedLocator":
        keywords = tuple(sorted(loading.items()))
        folder = model_folder(model)
        ModelManifest.load(folder)
        if folder == WORLD_FOLDER:
            return cls(None, _version(folder), keywords)
        return cls(absolute(folder), _version(folder), keywords)

    def open(self) -> Locator:
        """Loads it once in each process, however many tasks and threads that has."""
        with _loading:
            return _load(self)


@lru_cache(maxsize=1)
def _load(saved: SavedLocator) -> Locator:
    locator = load(saved.folder, **dict(saved.loading))
    if _version(model_folder(saved.folder)) != saved.version:
        raise GeoglotError(
            f"{saved.folder} changed while the job ran; run it again"
            if saved.folder
            else "a worker has another world model; give the workers this version of geoglot"
        )
    return locator


def _version(folder: str) -> str:
    """A digest of the model's own files, which is the same for a copy on another machine."""
    digest = hashlib.blake2b(digest_size=16)
    for name in sorted(ModelManifest.own(entries(folder))):
        if not gfile.isdir(path := os.path.join(folder, name)):
            with gfile.GFile(path, "rb") as file:
                for block in file_blocks(file):
                    digest.update(block)
    return digest.hexdigest()
