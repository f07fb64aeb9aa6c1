"""Fits temperatures, the `median` rule and the radius on held-out posts."""

import math
from collections.abc import Callable

import msgspec
import numpy as np
import tensorflow as tf
from scipy.optimize import minimize_scalar

from geoglot.earth.sphere import distance_km, to_degrees
from geoglot.models.layers.mixture import MixtureHead
from geoglot.pipeline.data.records import Records
from geoglot.pipeline.inference.points import RULES, PointRule, Rule, radius_km
from geoglot.pipeline.inference.predictor import RADIUS_LEVEL, Predictor
from geoglot.pipeline.model import Calibration, Model
from geoglot.pipeline.training.batches import classes, places

_FEWEST_POSTS = 10
_MOST_LOGITS = 20_000_000  # bounds memory: posts times components
_WINDOWS = 2.0 ** np.arange(-4, 1.1, 0.5)  # in multiples of the median error


def calibrate(model: Model, records: Records) -> Calibration:
    """With fewer than ten held-out posts for an output, that output is left as it is."""
    posts = _MOST_LOGITS // max(model.manifest.components, 1)
    records = {name: values[:posts] for name, values in records.items()}
    outputs = Predictor(model).outputs(records["text"], records["language"])
    calibration = Calibration()

    targets, known = places(records)
    if "location" in outputs and np.sum(known) >= _FEWEST_POSTS:
        head = model.network.heads["location"]
        calibration = _calibrate_mixture(head, targets[known], outputs["location"][known])
    if "country" in outputs:
        targets, known = classes(records["country"], model.manifest.labels.countries)
        if np.sum(known) >= _FEWEST_POSTS:
            loss = model.network.multitask_losses()["country"]
            temperature = _temperature(loss, targets[known], outputs["country"][known])
            calibration = msgspec.structs.replace(calibration, country_temperature=temperature)
    return calibration


def _calibrate_mixture(head: MixtureHead, targets: tf.Tensor, logits: tf.Tensor) -> Calibration:
    temperature = _temperature(head.loss, targets, logits)
    weights = tf.nn.softmax(logits / temperature)
    mixture = head.directions, head.concentrations
    truth = to_degrees(targets[:, :3])

    def points(rule: Rule, near_km: float = 0.0) -> tf.Tensor:
        return PointRule(rule, *mixture, near_km)(weights)

    def errors(points: tf.Tensor) -> np.ndarray:
        return distance_km(*truth, *to_degrees(points))

    def middling_error(near_km: float) -> float:
        # The median alone is too noisy to choose by, so its neighbouring quantiles vote too.
        return np.quantile(errors(points("median", near_km)), np.linspace(0.4, 0.6, 11)).mean()

    def radius_scale(rule: Rule) -> float:
        """Split conformal prediction: the factor that would have covered 90% of these posts."""
        chosen = points(rule, near_km)
        ratios = np.sort(errors(chosen) / radius_km(chosen, weights, *mixture, RADIUS_LEVEL))
        return float(ratios[min(math.ceil((len(ratios) + 1) * RADIUS_LEVEL), len(ratios)) - 1])

    typical_km = max(float(np.median(errors(points("mean")))), 1.0)
    near_km = float(min(typical_km * _WINDOWS, key=middling_error))
    return Calibration(
        location_temperature=temperature,
        near_km=near_km,
        radius_scales={rule: radius_scale(rule) for rule in RULES},
    )


def _temperature(
    loss: Callable[[tf.Tensor, tf.Tensor], tf.Tensor], targets: tf.Tensor, logits: tf.Tensor
) -> float:
    """The divisor of the logits with the least loss (Guo et al. 2017)."""

    def mean_loss(log_temperature: float) -> float:
        return float(np.mean(loss(targets, logits / math.exp(log_temperature)), dtype=np.float64))

    best = minimize_scalar(mean_loss, bounds=(-1, 2), method="bounded", options={"xatol": 0.01})
    return math.exp(best.x)
