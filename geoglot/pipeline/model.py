"""A trained model, and its folder."""

import os
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from geoglot.earth.gazetteer import Gazetteer
from geoglot.models.architecture import Architecture, Labels
from geoglot.models.hardware import computing_in
from geoglot.models.network import Network
from geoglot.models.registry import configure
from geoglot.pipeline.folders import Manifest, StrPath, read_file, reading, write_file
from geoglot.pipeline.front_ends import FrontEnd, front_end_of

_WEIGHTS = "network.weights.h5"
_FRONT_END = "front-end.npz"
_GAZETTEER = "gazetteer.npz"


class Calibration(msgspec.Struct, frozen=True):
    """What is fitted on held-out posts after training. The defaults change nothing.

    Attributes:
        near_km: The window of the `median` rule.
        radius_scales: By rule, the factor on the density's radius that makes it hold 90%.
    """

    location_temperature: float = 1.0
    country_temperature: float = 1.0
    near_km: float = 50.0
    radius_scales: dict[str, float] = msgspec.field(default_factory=dict)


class ModelManifest(Manifest, frozen=True, tag="geoglot model"):
    noun = "model"
    made_by = "train"

    architecture: str
    settings: dict[str, Any]
    labels: Labels
    components: int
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
        # HDF5 needs a local file, and `folder` need not be local.
        with tempfile.TemporaryDirectory() as scratch:
            self.network.save_weights(os.path.join(scratch, _WEIGHTS))
            write_file(folder, _WEIGHTS, Path(scratch, _WEIGHTS).read_bytes())
        write_file(folder, _FRONT_END, self.front_end.state)
        write_file(folder, _GAZETTEER, self.gazetteer.to_bytes())
        self.manifest.write(folder)

    @classmethod
    def load(cls, folder: StrPath, precision: str = "float32") -> "Model":
        folder = os.fspath(folder)
        manifest = ModelManifest.load(folder)
        architecture = configure(manifest.architecture, manifest.settings)
        with computing_in(precision):
            network = Network(architecture, manifest.labels, manifest.components)
        with reading(folder), tempfile.TemporaryDirectory() as scratch:
            Path(scratch, _WEIGHTS).write_bytes(read_file(folder, _WEIGHTS))
            network.load_weights(os.path.join(scratch, _WEIGHTS))
            state = read_file(folder, _FRONT_END)
            front_end = front_end_of(architecture)(architecture, manifest.labels, state)
            gazetteer = Gazetteer.from_bytes(read_file(folder, _GAZETTEER))
        return cls(manifest, architecture, front_end, network, gazetteer)
