"""From a mixture to one point, as graph operations."""

import math
from abc import ABC, abstractmethod

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from geoglot.earth import EARTH_RADIUS_KM
from geoglot.models.layers.mixture import component_area, squared_chords
from geoglot.pipeline.inference.best_column import BestColumn
from geoglot.prediction import Rule

_MOST_STARTS = 2048
_TALLEST_COMPONENTS = 3
_LEAST_LOG = -40.0  # keeps subnormal numbers, which are slow, out of products

# Of the `median` rule. Sizes are in multiples of `near_km`.
_RIM = 0.2
_TIE_BREAKERS = ((0.05, 0.15), (1.0, 0.05))  # Gaussian windows: size, and worth beside the disc's 1
_STARTS_BETWEEN = 768
_STRIDE = 0.6


def point_rule(
    rule: Rule,
    directions: tf.Tensor,
    concentrations: tf.Tensor,
    starts: NDArray[np.int64],
    near_km: float,
) -> "PointRule":
    """`starts` numbers the components at which to look first."""
    points = tf.gather(directions, starts)
    if rule == "median":
        return _MostMassNearby(directions, concentrations, points, near_km)
    kind = _LeastExpectedDistance if rule == "mean" else _HighestDensity
    return kind(directions, concentrations, points)


class PointRule(ABC):
    """Finds the point x with the most `sum_k weight_k gain_k(x)`. Each rule has its own gain.

    It takes the best of the `starts`, and then improves on that.
    """

    def __init__(self, directions: tf.Tensor, concentrations: tf.Tensor, starts: tf.Tensor) -> None:
        self.directions, self.variances = directions, 1 / concentrations
        gains = tf.transpose(self._gains(squared_chords(starts, directions)))
        self.starts, self.best_start = starts, BestColumn(gains, starts)

    def __call__(self, weights: tf.Tensor) -> tf.Tensor:
        """Mixture weights `[batch, components]` to unit vectors `[batch, 3]`."""
        start, total = self.best_start(weights)
        return self._improved(tf.gather(self.starts, start), total, weights)

    @abstractmethod
    def _gains(self, squares: tf.Tensor) -> tf.Tensor:
        """Each component's gain at these squared chords from it."""

    @abstractmethod
    def _improved(self, point: tf.Tensor, total: tf.Tensor, weights: tf.Tensor) -> tf.Tensor: ...

    def _or_one_of(
        self, components: tf.Tensor, point: tf.Tensor, total: tf.Tensor, weights: tf.Tensor
    ) -> tf.Tensor:
        """A narrow peak can lie between the starting points."""
        for other in tf.unstack(tf.gather(self.directions, components), axis=1):
            gains = self._gains(squared_chords(other, self.directions))
            others_total = tf.reduce_sum(weights * gains, axis=-1)
            point = tf.where((others_total > total)[:, None], other, point)
            total = tf.maximum(total, others_total)
        return point

    def _shifted(self, point: tf.Tensor, pulls: tf.Tensor) -> tf.Tensor:
        """A step of mean shift."""
        pulls /= tf.reduce_max(pulls, axis=-1, keepdims=True) + 1e-30
        # The old point settles it if the pulls cancel, or have all underflowed.
        return tf.math.l2_normalize(pulls @ self.directions + 1e-5 * point, axis=-1)


class _MostMassNearby(PointRule):
    """The gain is a component's mass in a disc of `near_km`, with a soft rim.

    If `near_km` is the median error, nothing else puts more posts within it. The disc is
    indifferent to where a sure post's city lies in it, so the tie-breakers put x on the city.
    """

    def __init__(
        self, directions: tf.Tensor, concentrations: tf.Tensor, starts: tf.Tensor, near_km: float
    ) -> None:
        self.near = near_km / EARTH_RADIUS_KM
        # The best disc often takes in two cities, and is centred on neither.
        random = np.random.default_rng(0)
        between = tf.gather(directions, random.integers(directions.shape[0], size=_STARTS_BETWEEN))
        between += _STRIDE * self.near * random.standard_normal(between.shape, np.float32)
        starts = tf.concat([starts, tf.math.l2_normalize(between, axis=-1)], axis=0)
        super().__init__(directions, concentrations, starts)

    def _gains(self, squares: tf.Tensor) -> tf.Tensor:
        margins = self.near - tf.sqrt(squares + self.variances)
        # The logistic function of 1.7 z is the normal distribution's, to within 0.01.
        steepness = 1.7 * tf.math.rsqrt(self.variances + (_RIM * self.near) ** 2)
        gains = tf.sigmoid(tf.maximum(margins * steepness, _LEAST_LOG))
        for size, worth in _TIE_BREAKERS:
            window = (size * self.near) ** 2
            variances = self.variances + window
            gains += worth * window / variances * _bell(squares, variances)
        return gains

    def _improved(self, point: tf.Tensor, total: tf.Tensor, weights: tf.Tensor) -> tf.Tensor:
        if self.directions.shape[0] <= _MOST_STARTS:
            return point
        narrowness = 1 / (self.variances + (_TIE_BREAKERS[0][0] * self.near) ** 2)
        tallest = tf.argmax(weights * narrowness, axis=-1)[:, None]
        return self._or_one_of(tallest, point, total, weights)


class _LeastExpectedDistance(PointRule):
    """x is the mixture's geometric median, by Weiszfeld's algorithm."""

    def _gains(self, squares: tf.Tensor) -> tf.Tensor:
        return -tf.asin(tf.sqrt(self._blurred(squares)) / 2)

    def _improved(self, point: tf.Tensor, total: tf.Tensor, weights: tf.Tensor) -> tf.Tensor:
        for _ in range(4):
            squares = self._blurred(squared_chords(point, self.directions))
            point = self._shifted(point, weights * tf.math.rsqrt(squares * (1 - squares / 4)))
        return point

    def _blurred(self, squares: tf.Tensor) -> tf.Tensor:
        # A component's own spread adds to its distance: π/2 σ² makes that exact at its centre.
        return tf.minimum(squares + math.pi / 2 * self.variances, 3.99)


class _HighestDensity(PointRule):
    """x is the mixture's maximum (Izbicki et al. 2019, equation 4)."""

    def _gains(self, squares: tf.Tensor) -> tf.Tensor:
        return _bell(squares, self.variances) / component_area(1 / self.variances)

    def _improved(self, point: tf.Tensor, total: tf.Tensor, weights: tf.Tensor) -> tf.Tensor:
        if self.directions.shape[0] > _MOST_STARTS:
            peaks = weights / component_area(1 / self.variances)
            tallest = tf.math.top_k(peaks, _TALLEST_COMPONENTS).indices
            point = self._or_one_of(tallest, point, total, weights)
        for _ in range(8):
            gains = self._gains(squared_chords(point, self.directions))
            point = self._shifted(point, weights * gains / self.variances)
        return point


def _bell(squares: tf.Tensor, variances: tf.Tensor) -> tf.Tensor:
    return tf.exp(tf.maximum(squares * (-0.5 / variances), _LEAST_LOG))


def spread_out(directions: NDArray[np.float32]) -> NDArray[np.int64]:
    """All the components if they are few. Otherwise a subset that leaves no large gap."""
    if len(directions) <= _MOST_STARTS:
        return np.arange(len(directions))
    chosen, gaps = [0], np.full(len(directions), np.inf)
    axes = np.ascontiguousarray(directions.T)
    while len(chosen) < _MOST_STARTS:
        gaps = np.minimum(gaps, np.square(axes - axes[:, chosen[-1], None]).sum(axis=0))
        chosen.append(int(gaps.argmax()))
    return np.array(chosen)
