"""From a dataset to a model folder."""

import dataclasses
import os
import time
from collections.abc import Mapping

import keras
import msgspec
import numpy as np

from geoglot.earth.gazetteer import build_gazetteer
from geoglot.errors import GeoglotError
from geoglot.models.architecture import Architecture
from geoglot.models.centres import Centres, city_centres, fit_centres
from geoglot.models.hardware import computing_in
from geoglot.models.network import Network
from geoglot.models.registry import configure
from geoglot.pipeline.data.dataset import Dataset
from geoglot.pipeline.folders import staged
from geoglot.pipeline.front_ends import front_end_of
from geoglot.pipeline.model import Model, ModelManifest
from geoglot.pipeline.progress import log
from geoglot.pipeline.training.batches import places
from geoglot.pipeline.training.calibration import calibrate
from geoglot.pipeline.training.fit import VALIDATION_POSTS, distribution_strategy, fit

_POSTS_FOR_CENTRES = 200_000


def train_on_dataset(
    dataset: Dataset,
    out: str,
    name: str,
    settings: Mapping[str, object],
    *,
    seed: int,
    precision: str,
    progress: bool,
) -> None:
    started = time.monotonic()
    architecture = configure(name, settings)
    if not dataset.posts("train"):
        raise GeoglotError(
            "every author fell into the validation split; prepare with --validation-share 0"
        )
    keras.utils.set_random_seed(seed)
    front_end = front_end_of(architecture).fit(architecture, dataset, seed)
    centres = starting_centres(architecture, dataset, seed)
    components = len(centres.directions) if centres else 0
    strategy = distribution_strategy()
    with strategy.scope(), computing_in(precision):
        network = Network(architecture, dataset.labels, components)
        if centres:
            network.heads["location"].start_at(centres)

    with staged(out) as folder:
        logs = os.path.join(folder, "logs")
        log.info(
            f"Training {name}: {network.count_params():,} weights, {components:,} components, "
            f"{network.compute_dtype}, {strategy.num_replicas_in_sync} device(s). Logs: {logs}"
        )
        losses = fit(
            network, architecture, front_end, dataset, seed=seed, logs=logs, progress=progress
        )

        # This copy has no optimizer to save, lives on one device, and computes as predictions will.
        with computing_in("float32"):
            trained = Network(architecture, dataset.labels, components)
        trained.set_weights(network.get_weights())
        manifest = ModelManifest(
            architecture=name,
            settings=dataclasses.asdict(architecture),
            labels=dataset.labels,
            components=components,
        )
        model = Model(manifest, architecture, front_end, trained, build_gazetteer())
        calibration = manifest.calibration
        if dataset.posts("validation"):
            calibration = calibrate(model, dataset.sample("validation", VALIDATION_POSTS))
        if components and not calibration.radius_scales:
            log.warning("Too few validation posts to calibrate on: radius_km may not hold 90%.")
        record = {
            "posts": dataset.posts("train"),
            "validation_posts": dataset.posts("validation"),
            "seed": seed,
            "devices": strategy.num_replicas_in_sync,
            "precision": network.compute_dtype,
            "seconds": round(time.monotonic() - started),
            "losses": losses,
        }
        manifest = msgspec.structs.replace(manifest, calibration=calibration, training=record)
        dataclasses.replace(model, manifest=manifest).save(folder)


def starting_centres(architecture: Architecture, dataset: Dataset, seed: int) -> Centres | None:
    """None if the posts have countries only. The model then has no location head."""
    targets, known = places(dataset.sample("train", _POSTS_FOR_CENTRES))
    targets = targets[known].numpy().astype(np.float64)
    if not len(targets):
        return None
    if architecture.centres == "cities":
        return city_centres(architecture.components)
    return fit_centres(targets[:, :3], targets[:, 3], architecture.components, seed)
