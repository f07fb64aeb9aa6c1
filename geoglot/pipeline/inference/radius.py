"""How far from a point a mixture's mass reaches, as graph operations."""

import math

import tensorflow as tf

from geoglot.earth import EARTH_RADIUS_KM
from geoglot.models.layers.mixture import squared_chords

_LOG_CHORD_RANGE = (math.log(0.1 / EARTH_RADIUS_KM), math.log(2.0))
_BINS = 32  # of each of two levels, so that a step is 1.2% of the radius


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
    low, high = _LOG_CHORD_RANGE
    width, batch = (high - low) / _BINS**2, tf.shape(weights)[0]
    # Many posts share a point, and with it their distances.
    distinct, which = tf.raw_ops.UniqueV2(x=points, axis=[0])
    squares = squared_chords(distinct, directions) - 2 * math.log(1 - level) / concentrations
    bins = tf.cast(tf.math.log(squares) * (0.5 / width) - low / width, tf.int32)
    bins = tf.maximum(tf.minimum(bins, _BINS**2 - 1), 0)
    cells = tf.gather(bins, which) + _BINS**2 * tf.range(batch)[:, None]
    mass = tf.math.unsorted_segment_sum(weights, cells, batch * _BINS**2)
    mass = tf.reshape(mass, [batch, _BINS, _BINS])

    coarse, left = _crossing(tf.reduce_sum(mass, axis=2), level)
    fine, _ = _crossing(tf.gather(mass, coarse, batch_dims=1), left)
    chords = tf.exp(low + (tf.cast(coarse * _BINS + fine, tf.float32) + 0.5) * width)
    return 2 * EARTH_RADIUS_KM * tf.asin(chords / 2)


def _crossing(mass: tf.Tensor, wanted: float | tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """The bin in which the running sum reaches `wanted`, and how much is wanted of that bin."""
    passed = tf.cumsum(mass[:, :-1], axis=1) < wanted
    before = tf.reduce_sum(tf.where(passed, mass[:, :-1], 0.0), axis=1, keepdims=True)
    return tf.reduce_sum(tf.cast(passed, tf.int32), axis=1), wanted - before
