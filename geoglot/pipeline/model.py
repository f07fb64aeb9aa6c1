"""A trained model, and its folder."""

import os
import tempfile
from dataclasses import dataclass
from typing import Any

import msgspec
import zstandard

from geoglot.earth.gazetteer import Gazetteer
from geoglot.models.architecture import Architecture, Layout
from geoglot.models.hardware import computing_in
from geoglot.models.network import Network
from geoglot.models.registry import configure
from geoglot.pipeline.folders import Manifest, read_arrays, reading, write_arrays
from geoglot.pipeline.front_ends import FrontEnd, front_end_of
from geoglot.pipeline.staging import StrPath, folder_path, gfile

_WEIGHTS = "network.weights.h5"
_FRONT_END = "front-end.npz"
_GAZETTEER = "gazetteer.npz"


class Calibration(msgspec.Struct, frozen=True):
    """What is fitted on held-out posts after training. The defaults change nothing.

    Attributes:
        near_km: The window of the `median` rule.
        radius_scales: By rule, the factor on the model's own radius that makes it hold 90%.
        blank_radii_km: By rule, the least radius for a text in which the model finds nothing.
    """

    location_temperature: float = 1.0
    country_temperature: float = 1.0
    near_km: float = 50.0
    radius_scales: dict[str, float] = msgspec.field(default_factory=dict)
    blank_radii_km: dict[str, float] = msgspec.field(default_factory=dict)


class ModelManifest(Manifest, frozen=True, tag="geoglot model"):
    noun = "model"
    made_by = "train"
    own_files = r"logs|network\.weights\.h5\.zst|(front-end|gazetteer)\.npz"

    architecture: str
    settings: dict[str, Any]
    layout: Layout
    calibration: Calibration = Calibration()
    training: dict[str, Any] = msgspec.field(default_factory=dict)


@dataclass(frozen=True)
class Model:
    manifest: ModelManifest
    architecture: Architecture
    front_end: FrontEnd
    network: Network
    gazetteer: Gazetteer

    def save(self, folder: str) -> None:
        # HDF5 needs a local file. It is stored compressed, as most of a hashed table is zeros.
        with tempfile.TemporaryDirectory() as scratch:
            local = os.path.join(scratch, _WEIGHTS)
            self.network.save_weights(local)
            with open(local, "rb") as plain, _stored_weights(folder, "wb") as stored:
                zstandard.ZstdCompressor(1, write_checksum=True).copy_stream(plain, stored)
        write_arrays(folder, _FRONT_END, self.front_end.state)
        write_arrays(folder, _GAZETTEER, vars(self.gazetteer))
        self.manifest.write(folder)

    @classmethod
    def load(cls, folder: StrPath, precision: str = "float32") -> "Model":
        folder = folder_path(folder)
        manifest = ModelManifest.load(folder)
        architecture = configure(manifest.architecture, manifest.settings)
        with computing_in(precision):
            network = Network(architecture, manifest.layout)
        with reading(folder), tempfile.TemporaryDirectory() as scratch:
            local = os.path.join(scratch, _WEIGHTS)
            with _stored_weights(folder, "rb") as stored, open(local, "wb") as plain:
                zstandard.ZstdDecompressor().copy_stream(stored, plain)
            network.load_weights(local)
            state = read_arrays(folder, _FRONT_END)
            front_end = front_end_of(architecture)(architecture, manifest.layout, state)
            gazetteer = Gazetteer(**read_arrays(folder, _GAZETTEER))
        return cls(manifest, architecture, front_end, network, gazetteer)


def _stored_weights(folder: str, mode: str) -> Any:
    return gfile.GFile(os.path.join(folder, f"{_WEIGHTS}.zst"), mode)
