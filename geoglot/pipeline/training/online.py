"""Online evaluation (Izbicki et al. 2019, section 4.1): each batch is scored, then learned from."""

import math

import keras
import tensorflow as tf

from geoglot.earth import EARTH_RADIUS_KM
from geoglot.models.network import Network
from geoglot.pipeline.evaluation.scores import THRESHOLDS_KM
from geoglot.pipeline.inference.estimators import FARTHEST_KM, estimator_of
from geoglot.pipeline.model import Calibration

_BINS = 2000
_LOG_KM_RANGE = (math.log(0.01), math.log(FARTHEST_KM))


def online_metrics(network: Network) -> dict[str, list[keras.Metric]]:
    """Keras computes metrics from the forward pass of a step, which comes before its update.

    The sums are float64, since counts pass what float32 can hold long before 900 million.
    """
    return {
        name: [
            RunningErrors(network)
            if name == "location"
            else keras.metrics.SparseCategoricalAccuracy("accuracy", dtype="float64")
        ]
        for name in network.targets
    }


class RunningErrors(keras.Metric):
    """Distances from the density's maximum, in constant memory. The median is good to 0.4%."""

    def __init__(self, network: Network) -> None:
        super().__init__(name="errors")
        self.estimator = estimator_of(network, "likelihood", Calibration(), still_learning=True)
        self.histogram = self.add_variable((_BINS,), "zeros", "float64")
        self.within = self.add_variable((len(THRESHOLDS_KM),), "zeros", "float64")
        self.total_km = self.add_variable((), "zeros", "float64")

    def update_state(self, places: tf.Tensor, outputs: tf.Tensor, sample_weight: tf.Tensor) -> None:
        points = self.estimator.points(self.estimator.read(outputs))
        chords = tf.norm(points - places[:, :3], axis=-1)
        km = 2 * EARTH_RADIUS_KM * tf.asin(tf.minimum(chords / 2, 1.0))
        weights = tf.cast(sample_weight, tf.float64)
        bins = tf.histogram_fixed_width_bins(tf.math.log(km + 1e-9), _LOG_KM_RANGE, _BINS)
        close = tf.cast(km[:, None] <= THRESHOLDS_KM, tf.float64)
        self.histogram.assign_add(tf.math.unsorted_segment_sum(weights, bins, _BINS))
        self.within.assign_add(tf.reduce_sum(weights[:, None] * close, axis=0))
        self.total_km.assign_add(tf.reduce_sum(weights * tf.cast(km, tf.float64)))

    def result(self) -> dict[str, tf.Tensor]:
        running = tf.cumsum(self.histogram.value)
        posts = tf.maximum(running[-1], 1)
        middle = (tf.cast(tf.argmax(running >= posts / 2), tf.float64) + 0.5) / _BINS
        low, high = _LOG_KM_RANGE
        shares = tf.unstack(self.within.value / posts)
        return {
            "mean_km": self.total_km.value / posts,
            "median_km": tf.exp(low + middle * (high - low)),
            **{f"at_{km}_km": share for km, share in zip(THRESHOLDS_KM, shares, strict=True)},
        }
