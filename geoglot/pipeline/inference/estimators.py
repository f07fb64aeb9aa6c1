"""From a location head's output to a point and a radius."""

import math
from typing import Protocol

import tensorflow as tf

from geoglot.earth import EARTH_RADIUS_KM
from geoglot.models.layers.mixture import MixtureHead
from geoglot.models.layers.quantile import QuantileHead
from geoglot.models.network import Network
from geoglot.pipeline.inference.points import PointRule, point_rule, spread_out
from geoglot.pipeline.inference.radius import radius_km
from geoglot.pipeline.model import Calibration
from geoglot.prediction import Rule

FARTHEST_KM = math.pi * EARTH_RADIUS_KM


class Estimator(Protocol):
    def read(self, outputs: tf.Tensor) -> tf.Tensor:
        """What the other methods take: for a mixture, its calibrated weights."""

    def points(self, read: tf.Tensor) -> tf.Tensor:
        """Unit vectors `[batch, 3]`."""

    def radii_km(self, read: tf.Tensor, points: tf.Tensor, level: float) -> tf.Tensor:
        """The model's own idea of the radius that holds `level`, which calibration then scales."""


def estimator_of(
    network: Network, rule: Rule, calibration: Calibration, still_learning: bool = False
) -> Estimator:
    head = network.heads["location"]
    if isinstance(head, QuantileHead):
        return _Regressed(head)
    return _FromMixture(head, rule, calibration, still_learning)


class _FromMixture:
    def __init__(
        self, head: MixtureHead, rule: Rule, calibration: Calibration, still_learning: bool
    ) -> None:
        self.head, self.rule, self.calibration = head, rule, calibration
        self.starts = spread_out(head.directions.numpy())
        self.fixed = None if still_learning and head.offsets.trainable else self._point_rule()

    def read(self, outputs: tf.Tensor) -> tf.Tensor:
        # The floor keeps subnormal numbers, which are slow, out of the products that follow.
        return tf.nn.softmax(outputs * (1 / self.calibration.location_temperature)) + 1e-15

    def points(self, read: tf.Tensor) -> tf.Tensor:
        return (self.fixed or self._point_rule())(read)

    def radii_km(self, read: tf.Tensor, points: tf.Tensor, level: float) -> tf.Tensor:
        return radius_km(points, read, self.head.directions, self.head.concentrations, level)

    def _point_rule(self) -> PointRule:
        mixture = self.head.directions, self.head.concentrations
        return point_rule(self.rule, *mixture, self.starts, self.calibration.near_km)


class _Regressed:
    """A regression has no density, so every rule gives one point, and every post one radius."""

    def __init__(self, head: QuantileHead) -> None:
        self.head = head

    def read(self, outputs: tf.Tensor) -> tf.Tensor:
        return outputs

    def points(self, read: tf.Tensor) -> tf.Tensor:
        return self.head.points(read)

    def radii_km(self, read: tf.Tensor, points: tf.Tensor, level: float) -> tf.Tensor:
        return tf.fill(tf.shape(points)[:1], 2 * EARTH_RADIUS_KM * tf.norm(self.head.spread.value))
