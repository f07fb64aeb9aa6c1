"""A trained model, and its folder."""

import dataclasses
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import msgspec

from geoglot.compression import FAST_AND_CHECKED, zstd
from geoglot.earth.gazetteer import Gazetteer
from geoglot.models.architecture import Architecture, Layout
from geoglot.models.hardware import computing_in
from geoglot.models.network import Network
from geoglot.models.registry import configure
from geoglot.pipeline.data.authors import KnownAuthors
from geoglot.pipeline.folders import Manifest, read_arrays, reading, write_arrays
from geoglot.pipeline.front_ends import FrontEnd, front_end_of
from geoglot.pipeline.progress import log
from geoglot.pipeline.staging import StrPath, folder_path, gfile

WORLD = "world"
WORLD_FOLDER = str(Path(__file__).parents[1] / WORLD)

_WEIGHTS = "network.weights.h5"
_FRONT_END = "front-end.npz"
_GAZETTEER = "gazetteer.npz"
_AUTHOR_MODEL = "by-author"


class Calibration(msgspec.Struct, frozen=True):
    """What is fitted on held-out posts after training. The defaults change nothing.

    Attributes:
        near_km: The disc of the `median` rule, which is about the median error.
        radius_scales: By rule, the factor that makes the model's own radius hold each of `LEVELS`.
        blank_radii_km: Likewise, the least radius for a text in which the model finds nothing.
    """

    location_temperature: float = 1.0
    country_temperature: float = 1.0
    near_km: float = 50.0
    radius_scales: dict[str, list[float]] = msgspec.field(default_factory=dict)
    blank_radii_km: dict[str, list[float]] = msgspec.field(default_factory=dict)


class Pooling(msgspec.Struct, frozen=True):
    """How a model reads the posts of an author who has at least `fewest_posts`.

    The posts are joined into texts of up to `posts_a_text`, and the outputs for those averaged.
    The author's logits are then  usual + posts ** exponent * (mean - usual).  An exponent of 1
    would take the posts as independent evidence, and 0 as one post repeated.

    Attributes:
        most_posts: More count as this many, since calibration saw no authors with more.
        exponents: By output. An output that is not listed is only averaged.
        usual: By output, the mean logits of all authors, as little-endian float32.
        calibration: For authors, if it is not the model's own.
    """

    fewest_posts: int = 2
    posts_a_text: int = 1
    most_posts: int = 1
    exponents: dict[str, float] = msgspec.field(default_factory=dict)
    usual: dict[str, bytes] = msgspec.field(default_factory=dict)
    calibration: Calibration | None = None


class ModelManifest(Manifest, frozen=True, tag="geoglot model"):
    noun = "model"
    made_by = "train"
    own_files = r"logs|by-author|network\.weights\.h5\.zst|(authors|front-end|gazetteer)\.npz"

    architecture: str
    settings: dict[str, Any]
    layout: Layout
    calibration: Calibration = Calibration()
    pooling: Pooling = Pooling()
    has_author_model: bool = False
    training: dict[str, Any] = msgspec.field(default_factory=dict)


@dataclass(frozen=True)
class Model:
    """`author_model`, if there is one, was trained on whole authors, and has its own folder."""

    manifest: ModelManifest
    architecture: Architecture
    front_end: FrontEnd
    network: Network
    gazetteer: Gazetteer
    authors: KnownAuthors = dataclasses.field(default_factory=KnownAuthors.nobody)
    author_model: "Model | None" = None

    def with_manifest(self, **changes: Any) -> "Model":
        return dataclasses.replace(self, manifest=msgspec.structs.replace(self.manifest, **changes))

    def save(self, folder: str) -> None:
        # HDF5 needs a local file. It is stored compressed, as most of a hashed table is zeros.
        with tempfile.TemporaryDirectory() as scratch:
            local = os.path.join(scratch, _WEIGHTS)
            self.network.save_weights(local)
            with open(local, "rb") as plain, _stored_weights(folder, "wb") as stored:
                shutil.copyfileobj(plain, stored)
        write_arrays(folder, _FRONT_END, self.front_end.state)
        write_arrays(folder, _GAZETTEER, vars(self.gazetteer))
        self.authors.write(folder)
        if self.author_model:
            gfile.makedirs(os.path.join(folder, _AUTHOR_MODEL))
            self.author_model.save(os.path.join(folder, _AUTHOR_MODEL))
        self.with_manifest(has_author_model=bool(self.author_model)).manifest.write(folder)

    @classmethod
    def load(cls, model: StrPath | None, precision: str = "float32") -> "Model":
        folder = model_folder(model)
        manifest = ModelManifest.load(folder)
        architecture = configure(manifest.architecture, manifest.settings)
        with computing_in(precision):
            network = Network(architecture, manifest.layout)
        with reading(folder), tempfile.TemporaryDirectory() as scratch:
            local = os.path.join(scratch, _WEIGHTS)
            with _stored_weights(folder, "rb") as stored, open(local, "wb") as plain:
                shutil.copyfileobj(stored, plain)
            network.load_weights(local)
            state = read_arrays(folder, _FRONT_END)
            front_end = front_end_of(architecture)(architecture, manifest.layout, state)
            gazetteer = Gazetteer(**read_arrays(folder, _GAZETTEER))
            authors = KnownAuthors.read(folder)
        author_model = None
        if manifest.has_author_model:
            author_model = cls.load(os.path.join(folder, _AUTHOR_MODEL), precision)
        return cls(manifest, architecture, front_end, network, gazetteer, authors, author_model)


def model_folder(model: StrPath | None) -> str:
    """The bundled model's folder for None, and for "world" unless the user's model is there.

    A `Path`, or "./world", is always a path.
    """
    if model is None:
        return WORLD_FOLDER
    if model != WORLD or ModelManifest.describes(WORLD):
        return folder_path(model)
    if os.path.exists(WORLD):
        log.info(f"./{WORLD} is not a finished model, so {WORLD} means the bundled one.")
    return WORLD_FOLDER


@contextmanager
def _stored_weights(folder: str, mode: Literal["rb", "wb"]) -> Iterator[zstd.ZstdFile]:
    with (
        gfile.GFile(os.path.join(folder, f"{_WEIGHTS}.zst"), mode) as file,
        zstd.ZstdFile(file, mode, options=FAST_AND_CHECKED if mode == "wb" else None) as stored,
    ):
        yield stored
