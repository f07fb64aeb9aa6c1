"""From a dataset to a trained, calibrated model."""

import dataclasses
import time
from collections.abc import Mapping
from dataclasses import dataclass, field

import keras
from msgspec.structs import replace

from geoglot.errors import GeoglotError
from geoglot.models.hardware import computing_in
from geoglot.models.network import Network
from geoglot.pipeline.data.dataset import Dataset
from geoglot.pipeline.model import Model
from geoglot.pipeline.progress import log
from geoglot.pipeline.training.calibration import calibrate
from geoglot.pipeline.training.fit import VALIDATION_POSTS, Schedule, distribution_strategy, fit
from geoglot.pipeline.training.start import grown_model, new_model


@dataclass(frozen=True)
class Run:
    """What to train, and how. `geoglot.train` explains the fields."""

    architecture: str
    settings: Mapping[str, object] = field(default_factory=dict)
    start_from: Model | None = None
    seed: int = 0
    precision: str = "auto"
    online: bool = False
    progress: bool = True

    def train(self, dataset: Dataset, logs: str) -> Model:
        """The model with its best epoch's weights, not yet calibrated."""
        started = time.monotonic()
        if not dataset.posts("train"):
            raise GeoglotError(
                "the dataset has no training posts; prepare it with a lower --validation-share"
            )
        keras.utils.set_random_seed(self.seed)
        with computing_in("float32"):
            if self.start_from:
                model = grown_model(self.start_from, self.settings, dataset, self.seed)
            else:
                model = new_model(self.architecture, self.settings, dataset, self.seed)

        # A copy does the learning. It may be mirrored, it rounds, and it gains an optimizer; the
        # model's own network stays as predictions need it.
        strategy = distribution_strategy()
        plain = self.precision == "auto" and not model.architecture.gains_from_bfloat16
        with strategy.scope(), computing_in("float32" if plain else self.precision):
            learner = Network(model.architecture, model.manifest.layout)
        _copy_weights(model.network, learner)
        log.info(
            f"Training {self.architecture}: {learner.count_params():,} weights, "
            f"{learner.compute_dtype}, {strategy.num_replicas_in_sync} device(s). Logs: {logs}"
        )
        replicas = strategy.num_replicas_in_sync
        schedule = Schedule.plan(model.architecture, dataset.posts("train"), replicas)
        history = fit(
            dataclasses.replace(model, network=learner),
            dataset,
            schedule,
            seed=self.seed,
            logs=logs,
            online=self.online,
            progress=self.progress,
        )
        _copy_weights(learner, model.network)
        steps = int(learner.optimizer.iterations.numpy())
        record = {
            "posts": dataset.posts("train"),
            "validation_posts": dataset.posts("validation"),
            "steps": steps,
            "passes": round(steps / schedule.steps_per_epoch, 2),
            "seed": self.seed,
            "devices": replicas,
            "precision": learner.compute_dtype,
            "online": self.online,
            "seconds": round(time.monotonic() - started),
            "history": history,
        }
        return dataclasses.replace(model, manifest=replace(model.manifest, training=record))


def calibrated(model: Model, dataset: Dataset) -> Model:
    calibration = model.manifest.calibration
    if dataset.posts("validation"):
        calibration = calibrate(model, dataset.sample("validation", VALIDATION_POSTS))
    if "location" in model.network.targets and not calibration.radius_scales:
        log.warning("Too few validation posts to calibrate on: radius_km may not hold 90%.")
    return dataclasses.replace(model, manifest=replace(model.manifest, calibration=calibration))


def _copy_weights(source: Network, target: Network) -> None:
    for ours, theirs in zip(source.weights, target.weights, strict=True):
        theirs.assign(ours.numpy())
