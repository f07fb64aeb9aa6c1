"""From a dataset to a trained, calibrated model."""

import dataclasses
import os
from collections.abc import Mapping
from dataclasses import dataclass, field

import keras
import tensorflow as tf

from geoglot.errors import GeoglotError
from geoglot.models.hardware import computing_in, on_tensorflow_cpu
from geoglot.models.ngram_mixture import NgramMixture
from geoglot.models.registry import configure
from geoglot.pipeline.data.dataset import Dataset
from geoglot.pipeline.model import Model
from geoglot.pipeline.progress import log
from geoglot.pipeline.training.author_dataset import author_dataset
from geoglot.pipeline.training.calibration import calibrate, calibrate_pooling
from geoglot.pipeline.training.checkpoints import Checkpoints
from geoglot.pipeline.training.counting import CountingLearner
from geoglot.pipeline.training.fit import Schedule, distribution_strategy, fit
from geoglot.pipeline.training.learner import Learner
from geoglot.pipeline.training.start import grown_model, new_model, settings_to_repeat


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

    def train(self, dataset: Dataset, logs: str, checkpoints: Checkpoints | None = None) -> Learner:
        """A learner whose `model` has its best epoch's weights, and is not yet calibrated."""
        checkpoints = checkpoints or Checkpoints()
        if not dataset.posts("train"):
            raise GeoglotError(
                "the dataset has no training posts; prepare it with a lower --validation-share"
            )
        keras.utils.set_random_seed(self.seed)
        with computing_in("float32"):
            model = checkpoints.starting_model(lambda: self._first_model(dataset))
        # The learning rate may have been lowered since the checkpoint.
        settings = {**model.manifest.settings, **self.settings}
        architecture = configure(self.architecture, settings)
        model = dataclasses.replace(model, architecture=architecture)
        model = model.with_manifest(settings=architecture.settings)

        keras.utils.set_random_seed(self.seed)  # alike whether that model was made or loaded
        strategy = distribution_strategy()
        learner = self._learner(model, strategy, dataset)
        network, replicas = learner.network, strategy.num_replicas_in_sync
        log.info(
            f"Training {self.architecture}: {model.network.count_params():,} weights, "
            f"{network.compute_dtype}, {replicas} device(s). Logs: {logs}"
        )
        progress = checkpoints.progress
        to_fit = learner.survey(dataset, checkpoints, self.online)
        if progress.seconds_before_fit is None:
            progress.seconds_before_fit = checkpoints.seconds
        schedule = Schedule.plan(model.architecture, to_fit.posts("train"), replicas, progress)
        fit(
            learner,
            to_fit,
            schedule,
            checkpoints,
            seed=self.seed,
            logs=logs,
            online=self.online,
            show_progress=self.progress,
        )
        learner.finish_survey(dataset, progress)
        learner.hand_back()
        steps = progress.steps
        record = {
            "posts": dataset.posts("train"),
            "validation_posts": dataset.posts("validation"),
            "fitted_posts": to_fit.posts("train"),
            "steps": steps,
            "passes": round(steps / schedule.steps_per_epoch, 2),
            "seed": self.seed,
            "devices": replicas,
            "precision": network.compute_dtype,
            "online": self.online,
            "seconds": round(checkpoints.seconds),
            "counting_seconds": round(progress.counting_seconds, 1),
            "history": progress.history,
        }
        learner.model = model.with_manifest(training=record)
        return learner

    def finish(self, learner: Learner, dataset: Dataset) -> Model:
        """Calibrates, for posts and for authors, and only then learns from the held-out posts."""
        model = _calibrated(learner.model, dataset)
        model = model.with_manifest(pooling=calibrate_pooling(model, dataset))
        learner.use_validation(dataset)
        return dataclasses.replace(model, authors=model.authors.joined_by(dataset))

    def with_author_model(
        self, model: Model, dataset: Dataset, logs: str, checkpoints: Checkpoints
    ) -> Model:
        """Adds a second model that reads whole authors, where the data can train one.

        A clue that an author gives once is lost in any average of their forty posts' densities.
        """
        # A new model of these authors alone would know less than the one that this went on from.
        if not isinstance(model.architecture, NgramMixture) or self.start_from:
            return model
        if (found := author_dataset(dataset)) is None:
            return model
        authors, pooling = found
        log.info("Training on whole authors too, as they have many posts each.")
        settings = settings_to_repeat(model)
        run = Run(
            self.architecture, settings, None, self.seed, self.precision, progress=self.progress
        )
        learner = run.train(
            authors, os.path.join(logs, "by-author"), checkpoints.within("by-author")
        )
        author_model = _calibrated(learner.model, authors).with_manifest(pooling=pooling)
        learner.use_validation(authors)
        return dataclasses.replace(model, author_model=author_model)

    def _first_model(self, dataset: Dataset) -> Model:
        if self.start_from:
            return grown_model(self.start_from, self.settings, dataset, self.seed)
        return new_model(self.architecture, self.settings, dataset, self.seed)

    def _learner(self, model: Model, strategy: tf.distribute.Strategy, dataset: Dataset) -> Learner:
        gains = model.architecture.gains_from_bfloat16 or not on_tensorflow_cpu()
        precision = "float32" if self.precision == "auto" and not gains else self.precision
        if isinstance(model.architecture, NgramMixture):
            return CountingLearner(model, strategy, precision, dataset, self.seed)
        return Learner(model, strategy, precision)


def _calibrated(model: Model, dataset: Dataset) -> Model:
    calibration = calibrate(model, dataset)
    if "location" in model.network.targets and not calibration.radius_scales:
        log.warning("Too few validation posts to calibrate on: radius_km may not hold 90%.")
    return model.with_manifest(calibration=calibration)
