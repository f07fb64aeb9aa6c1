"""From a mixture to one point and a radius, as graph operations."""

import math

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from geoglot.earth import EARTH_RADIUS_KM
from geoglot.models.layers.mixture import component_area, squared_chords
from geoglot.prediction import Rule

_WINDOWS = ((1.0, 1.0), (1 / 24, 0.12))  # each one's size in multiples of `near_km`, and worth
_MOST_STARTS = 1024
_TALLEST_COMPONENTS = 3
_CLIMBING_STEPS = {"median": 2, "mean": 4, "likelihood": 8}
_RADIUS_BINS = 128
_LOG_CHORD_RANGE = (math.log(0.1 / EARTH_RADIUS_KM), math.log(2.0))


class PointRule:
    """Finds the point x with the most `sum_k weight_k gain_k(x)`. Each rule has its own gain.

    - `likelihood`: the component's density, so x is the mixture's maximum (equation 4).
    - `median`: the component's mass near x, under a Gaussian window of `near_km`, and a little for
      its mass under a far narrower one. Where the wide window is indifferent, x is then in a city.
    - `mean`: minus the component's expected distance from x, so x is the geometric median.

    One matrix product scores the components numbered in `starts`. From the best, x climbs by mean
    shift, which for `mean` is Weiszfeld's algorithm.
    """

    def __init__(
        self,
        rule: Rule,
        directions: tf.Tensor,
        concentrations: tf.Tensor,
        starts: NDArray[np.int64],
        near_km: float,
    ) -> None:
        self.rule = rule
        self.directions = directions
        spreads = 1 / concentrations
        self.bells = [(1 / component_area(concentrations), spreads)]
        if rule == "median":
            windows = {(near_km * size / EARTH_RADIUS_KM) ** 2: worth for size, worth in _WINDOWS}
            self.bells = [(worth * w / (spreads + w), spreads + w) for w, worth in windows.items()]
        self.starts = tf.gather(self.directions, starts)
        self.start_gains = tf.transpose(self._gains(self.starts)[0])

    def __call__(self, weights: tf.Tensor) -> tf.Tensor:
        """Mixture weights `[batch, components]` to unit vectors `[batch, 3]`."""
        point = tf.gather(self.starts, tf.argmax(weights @ self.start_gains, axis=-1))
        if self.rule != "mean" and self.starts.shape != self.directions.shape:
            point = self._or_a_tall_component(point, weights)
        for _ in range(_CLIMBING_STEPS[self.rule]):
            pulls = weights * self._gains(point)[1]
            pulls /= tf.reduce_max(pulls, axis=-1, keepdims=True) + 1e-30
            # The old point settles it if the pulls cancel, or have all underflowed.
            point = tf.math.l2_normalize(pulls @ self.directions + 1e-5 * point, axis=-1)
        return point

    def _or_a_tall_component(self, point: tf.Tensor, weights: tf.Tensor) -> tf.Tensor:
        """A narrow peak can lie between the starting points."""
        tallest = tf.math.top_k(weights * self.bells[-1][0], _TALLEST_COMPONENTS).indices
        points = [point, *tf.unstack(tf.gather(self.directions, tallest), axis=1)]
        totals = [tf.reduce_sum(weights * self._gains(each)[0], axis=-1) for each in points]
        return tf.gather(tf.stack(points, 1), tf.argmax(tf.stack(totals, 1), 1), batch_dims=1)

    def _gains(self, points: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """Each component's gain at each point, and how hard it pulls the point towards itself."""
        squares = squared_chords(points, self.directions)
        if self.rule == "mean":
            # A component's own spread adds to its distance: π/2 σ² makes that exact at its centre.
            squares = tf.minimum(squares + math.pi / 2 * self.bells[0][1], 3.99)
            return -tf.asin(tf.sqrt(squares) / 2), tf.math.rsqrt(squares * (1 - squares / 4))
        # The floor keeps subnormal numbers, which are slow, out of the products that follow.
        gains, pulls = [], []
        for heights, variances in self.bells:
            gains.append(heights * tf.exp(tf.maximum(squares * (-0.5 / variances), -40.0)))
            pulls.append(gains[-1] / variances)
        return tf.add_n(gains), tf.add_n(pulls)


def radius_km(
    points: tf.Tensor,
    weights: tf.Tensor,
    directions: tf.Tensor,
    concentrations: tf.Tensor,
    level: float,
) -> tf.Tensor:
    """About how far from each point the mixture's mass reaches `level`: `[batch]`.

    A component counts as reached at the distance that holds `level` of its own mass. The weighted
    quantile of those comes from a histogram, since sorting would cost more than the network.
    """
    squares = squared_chords(points, directions) - 2 * math.log(1 - level) / concentrations
    low, high = _LOG_CHORD_RANGE
    width = (high - low) / _RADIUS_BINS
    bins = tf.clip_by_value((0.5 * tf.math.log(squares) - low) / width, 0, _RADIUS_BINS - 1e-3)
    batch = tf.shape(weights)[0]
    cells = tf.cast(bins, tf.int32) + _RADIUS_BINS * tf.range(batch)[:, None]

    def histogram(values: tf.Tensor) -> tf.Tensor:
        sums = tf.math.unsorted_segment_sum(values, cells, batch * _RADIUS_BINS)
        return tf.reshape(sums, [batch, _RADIUS_BINS])

    mass = histogram(weights)
    crossing = tf.argmax(tf.cumsum(mass, axis=-1) >= level, axis=-1)
    position = tf.gather(histogram(weights * bins) / (mass + 1e-30), crossing, batch_dims=1)
    return 2 * EARTH_RADIUS_KM * tf.asin(tf.minimum(tf.exp(low + position * width) / 2, 1.0))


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
