"""Fits temperatures, the `median` rule and the radius on held-out posts."""

import math
from collections.abc import Callable

import numpy as np
import tensorflow as tf
from msgspec.structs import replace
from scipy.optimize import minimize_scalar

from geoglot.earth.sphere import distance_km, to_degrees
from geoglot.models.layers.mixture import MixtureHead
from geoglot.models.network import Network
from geoglot.pipeline.data.records import Records, classes, places
from geoglot.pipeline.inference.estimators import RADIUS_LEVEL, estimator_of
from geoglot.pipeline.inference.points import RULES, Rule
from geoglot.pipeline.inference.predictor import Predictor
from geoglot.pipeline.model import Calibration, Model
from geoglot.pipeline.training.fit import FEWEST_VALIDATION_POSTS

_MOST_LOGITS = 20_000_000  # bounds memory: posts times components
_WINDOWS = 2.0 ** np.arange(-4, 1.1, 0.5)  # in multiples of the median error


def calibrate(model: Model, records: Records) -> Calibration:
    """With fewer than ten held-out posts for an output, that output is left as it is."""
    layout = model.manifest.layout
    posts = _MOST_LOGITS // max(layout.components, 1)
    records = {name: values[:posts] for name, values in records.items()}
    outputs = Predictor(model).outputs(records["text"], records["language"])
    calibration = Calibration()

    targets, known = places(records)
    if "location" in outputs and np.sum(known) >= FEWEST_VALIDATION_POSTS:
        calibration = _calibrate_location(model.network, targets[known], outputs["location"][known])
    targets, known = classes(records["country"], layout.countries)
    if "country" in outputs and np.sum(known) >= FEWEST_VALIDATION_POSTS:
        loss = model.network.multitask_losses()["country"]
        temperature = _temperature(loss, targets[known], outputs["country"][known])
        calibration = replace(calibration, country_temperature=temperature)
    return calibration


def _calibrate_location(network: Network, targets: tf.Tensor, outputs: tf.Tensor) -> Calibration:
    head, truth = network.heads["location"], to_degrees(targets[:, :3])

    def errors(rule: Rule, calibration: Calibration) -> np.ndarray:
        points = estimator_of(network, rule, calibration).points(outputs)
        return distance_km(*truth, *to_degrees(points))

    def middling_error(calibration: Calibration) -> float:
        # The median alone is too noisy to choose by, so its neighbouring quantiles vote too.
        return np.quantile(errors("median", calibration), np.linspace(0.4, 0.6, 11)).mean()

    def radius_scale(rule: Rule) -> float:
        """Split conformal prediction: the factor that would have covered 90% of these posts."""
        estimator = estimator_of(network, rule, fitted)
        points = estimator.points(outputs)
        ratios = distance_km(*truth, *to_degrees(points)) / estimator.radii_km(outputs, points)
        rank = min(math.ceil((len(ratios) + 1) * RADIUS_LEVEL), len(ratios))
        return float(np.sort(ratios)[rank - 1])

    def blank_radius_km(rule: Rule) -> float:
        """The radius, about the answer for an empty text, that holds 90% of all posts."""
        point = estimator_of(network, rule, fitted).points(
            network(tf.zeros((1, 1), tf.int64))["location"]
        )
        return float(np.quantile(distance_km(*truth, *to_degrees(point)), RADIUS_LEVEL))

    fitted = Calibration()
    if isinstance(head, MixtureHead):
        fitted = Calibration(location_temperature=_temperature(head.loss, targets, outputs))
        typical_km = max(np.median(errors("mean", fitted)), 1.0)
        choices = [replace(fitted, near_km=float(typical_km * window)) for window in _WINDOWS]
        fitted = min(choices, key=middling_error)
    return replace(
        fitted,
        radius_scales={rule: radius_scale(rule) for rule in RULES},
        blank_radii_km={rule: blank_radius_km(rule) for rule in RULES},
    )


def _temperature(
    loss: Callable[[tf.Tensor, tf.Tensor], tf.Tensor], targets: tf.Tensor, logits: tf.Tensor
) -> float:
    """The divisor of the logits with the least loss (Guo et al. 2017)."""

    def mean_loss(log_temperature: float) -> float:
        return float(np.mean(loss(targets, logits / math.exp(log_temperature)), dtype=np.float64))

    best = minimize_scalar(mean_loss, bounds=(-1, 2), method="bounded", options={"xatol": 0.01})
    return math.exp(best.x)
