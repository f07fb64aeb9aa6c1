"""Fits temperatures, the `median` rule, the radius and the pooling of posts on held-out authors."""

import math
from collections.abc import Callable

import numpy as np
import tensorflow as tf
from msgspec.structs import replace
from scipy.optimize import minimize_scalar

from geoglot.earth.sphere import distance_km, to_degrees
from geoglot.models.layers.mixture import MixtureHead
from geoglot.models.network import Network
from geoglot.pipeline.data.authors import labels_of_authors, posts_by_author, sample_of_authors
from geoglot.pipeline.data.dataset import Dataset
from geoglot.pipeline.data.records import Records, classes, places
from geoglot.pipeline.inference.authors import mean_outputs, sharpened
from geoglot.pipeline.inference.batching import Fields
from geoglot.pipeline.inference.estimators import estimator_of
from geoglot.pipeline.inference.predictor import Predictor
from geoglot.pipeline.model import Calibration, Model, Pooling
from geoglot.pipeline.training.fit import FEWEST_VALIDATION_POSTS, VALIDATION_POSTS
from geoglot.prediction import LEVELS, RULES, Rule

_MOST_LOGITS = 20_000_000  # bounds memory: posts times components
_BISECTIONS = 8
_FEWEST_AUTHORS = 30
_MOST_POSTS_AN_AUTHOR = 200
_EXPONENTS = (0.0, 0.25, 0.5, 0.75, 1.0)

Loss = Callable[[tf.Tensor, tf.Tensor], tf.Tensor]


def calibrate(model: Model, dataset: Dataset) -> Calibration:
    """With fewer than ten held-out posts for an output, that output is left as it is."""
    if not dataset.posts("validation"):
        return Calibration()
    records = dataset.sample("validation", _affordable(model))
    outputs = Predictor(model).outputs(records["text"], records["language"])
    return _calibration(model, records, outputs)


def calibrate_pooling(model: Model, dataset: Dataset) -> Pooling:
    """With few held-out authors of several posts, an author counts as one post."""
    records = sample_of_authors(dataset, "validation")
    groups = [group for group in posts_by_author(records["author"].numpy()) if len(group) > 1]
    groups = [group[:_MOST_POSTS_AN_AUTHOR] for group in groups[: _affordable(model)]]
    if len(groups) < _FEWEST_AUTHORS:
        return Pooling()
    writings = list(zip(records["text"].numpy(), records["language"].numpy(), strict=True))
    means = mean_outputs(Predictor(model), [[writings[at] for at in group] for group in groups])
    labels = {name: tf.constant(x) for name, x in labels_of_authors(records, groups).items()}
    posts = np.array([len(group) for group in groups])

    pooling = Pooling(most_posts=round(np.quantile(posts, 0.95)))
    for name, (targets, known) in _targets(model, labels).items():
        if name == "location" and not isinstance(model.network.heads[name], MixtureHead):
            continue
        usual = np.mean(means[name], axis=0).astype("<f4").tobytes()
        pooling = replace(pooling, usual=pooling.usual | {name: usual})
        choices = [replace(pooling, exponents=pooling.exponents | {name: x}) for x in _EXPONENTS]
        loss = model.network.multitask_losses()[name]
        losses = [
            _temperature(loss, targets, sharpened(means, posts, choice)[name][known])[1]
            for choice in choices
        ]
        pooling = choices[np.argmin(losses)]
    calibration = _calibration(model, labels, sharpened(means, posts, pooling))
    return replace(pooling, calibration=calibration)


def _affordable(model: Model) -> int:
    return min(_MOST_LOGITS // max(model.manifest.layout.components, 1), VALIDATION_POSTS)


def _targets(model: Model, records: Records) -> dict[str, tuple[tf.Tensor, tf.Tensor]]:
    """For each output that can be calibrated: the labels that there are, and who has them."""
    made = {
        "location": places(records),
        "country": classes(records["country"], model.manifest.layout.countries),
    }
    return {
        name: (targets[known], known)
        for name, (targets, known) in made.items()
        if name in model.network.targets and np.sum(known) >= FEWEST_VALIDATION_POSTS
    }


def _calibration(model: Model, records: Records, outputs: Fields) -> Calibration:
    calibration = Calibration()
    for name, (targets, known) in _targets(model, records).items():
        if name == "location":
            calibration = _calibrate_location(model.network, targets, outputs[name][known])
        else:
            loss = model.network.multitask_losses()[name]
            temperature, _ = _temperature(loss, targets, outputs[name][known])
            calibration = replace(calibration, country_temperature=temperature)
    return calibration


def _calibrate_location(network: Network, targets: tf.Tensor, outputs: tf.Tensor) -> Calibration:
    head, truth = network.heads["location"], to_degrees(targets[:, :3])

    def errors(points: tf.Tensor) -> np.ndarray:
        return distance_km(*truth, *to_degrees(points))

    def errors_by(rule: Rule, calibration: Calibration) -> np.ndarray:
        estimator = estimator_of(network, rule, calibration)
        return errors(estimator.points(estimator.read(outputs)))

    fitted = Calibration()
    if isinstance(head, MixtureHead):
        fitted = Calibration(location_temperature=_temperature(head.loss, targets, outputs)[0])
        # The least `near_km` that the rule for it gets half of the posts within.
        high = 1.5 * max(float(np.median(errors_by("mean", fitted))), 0.1)
        low = high / 64
        for _ in range(_BISECTIONS):
            middle = math.sqrt(low * high)
            reached = np.median(errors_by("median", replace(fitted, near_km=middle))) <= middle
            low, high = (low, middle) if reached else (middle, high)
        fitted = replace(fitted, near_km=high)

    scales, blank_radii_km = {}, {}
    blank = network(tf.zeros((1, 1), tf.int64))["location"]
    for rule in RULES:
        estimator = estimator_of(network, rule, fitted)
        weights = estimator.read(outputs)
        points = estimator.points(weights)
        km = errors(points)
        scales[rule] = [
            _conformal(km / estimator.radii_km(weights, points, level).numpy(), level)
            for level in LEVELS
        ]
        blank_errors = errors(estimator.points(estimator.read(blank)))
        blank_radii_km[rule] = [_conformal(blank_errors, level) for level in LEVELS]
    return replace(fitted, radius_scales=scales, blank_radii_km=blank_radii_km)


def _conformal(scores: np.ndarray, level: float) -> float:
    """Split conformal prediction: a new post's score is below this, `level` of the time."""
    return float(np.sort(scores)[min(math.ceil((len(scores) + 1) * level), len(scores)) - 1])


def _temperature(loss: Loss, targets: tf.Tensor, logits: tf.Tensor) -> tuple[float, float]:
    """The divisor of the logits with the least loss (Guo et al. 2017), and that loss."""

    def mean_loss(log_temperature: float) -> float:
        return float(np.mean(loss(targets, logits / math.exp(log_temperature)), dtype=np.float64))

    best = minimize_scalar(mean_loss, bounds=(-1, 2), method="bounded", options={"xatol": 0.01})
    return math.exp(best.x), best.fun
