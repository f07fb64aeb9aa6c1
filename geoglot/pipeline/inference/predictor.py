"""Strings to predictions in one graph. Python, the commands and the SavedModel all run this."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
import tensorflow as tf

from geoglot.pipeline.inference.batching import Fields, InBatches, TextFunction
from geoglot.pipeline.inference.estimators import FARTHEST_KM, Estimator, estimator_of
from geoglot.pipeline.inference.place_names import PlaceNames
from geoglot.pipeline.model import Calibration, Model
from geoglot.prediction import FIELDS, LEVEL, LEVELS, Rule, check_estimate

_LEAST_RADIUS_KM = 0.1


class Predictor:
    """Graph functions of `text` and `language`, both strings `[batch]`.

    Args:
        calibration: In place of the model's own.

    Attributes:
        eager: Set before first use, it builds no graphs, which is quicker for a few texts.
    """

    def __init__(
        self,
        model: Model,
        rule: Rule = "median",
        level: float = LEVEL,
        calibration: Calibration | None = None,
    ) -> None:
        check_estimate(rule, level)
        self.model, self.rule, self.level = model, rule, level
        self.eager = False
        self.calibration = calibration or model.manifest.calibration

    @cached_property
    def predict(self) -> TextFunction:
        """The fields of a prediction. One that the model has no output for is left out."""
        if "location" in self.model.network.targets:
            _ = self.place_names, self.estimator  # before tracing, or they would be in the graph
        return self._of_texts(lambda inputs: self.fields_of(self._outputs(inputs)))

    @cached_property
    def outputs(self) -> TextFunction:
        """The network's outputs before calibration, and `blank`: 1 if it had nothing to read."""
        return self._of_texts(self._outputs)

    @cached_property
    def embed(self) -> TextFunction:
        features = self.model.network.features
        return self._of_texts(
            lambda inputs: {"features": tf.cast(features(inputs)["features"], tf.float32)}
        )

    @cached_property
    def field_names(self) -> list[str]:
        """Of those that `predict` gives, in the order of `Prediction`."""
        given = self.predict(tf.constant([""]), tf.constant([""]))
        return [name for name in FIELDS if name in given]

    @cached_property
    def place_names(self) -> PlaceNames:
        return PlaceNames(self.model.gazetteer)

    @cached_property
    def estimator(self) -> Estimator:
        return estimator_of(self.model.network, self.rule, self.calibration)

    def _outputs(self, inputs: tf.Tensor) -> Fields:
        return {**self.model.network(inputs), "blank": tf.cast(inputs[:, :1] == 0, tf.float32)}

    def _at_level(self, by_rule: dict[str, list[float]], uncalibrated: float) -> float:
        values = by_rule.get(self.rule)
        return float(np.interp(self.level, LEVELS, values)) if values else uncalibrated

    def fields_of(self, outputs: Fields) -> Fields:
        """From `outputs` to what `predict` gives."""
        layout = self.model.manifest.layout
        fields: Fields = {}
        if "location" in outputs:
            read = self.estimator.read(outputs["location"])
            points = self.estimator.points(read)
            radii = self.estimator.radii_km(read, points, self.level)
            radii *= self._at_level(self.calibration.radius_scales, 1.0)
            blank_km = self._at_level(self.calibration.blank_radii_km, FARTHEST_KM)
            least = tf.maximum(tf.floor(outputs["blank"][:, 0]) * blank_km, _LEAST_RADIUS_KM)
            fields |= self.place_names(points)
            fields["radius_km"] = tf.clip_by_value(radii, least, FARTHEST_KM)
        if "country" in outputs:
            chances = tf.nn.softmax(outputs["country"] / self.calibration.country_temperature)
            fields["country"] = tf.gather(layout.countries, tf.argmax(chances, axis=-1))
            fields["country_probability"] = tf.reduce_max(chances, axis=-1)
        if "language" in outputs:
            fields["language"] = tf.gather(layout.languages, tf.argmax(outputs["language"], -1))
        return fields

    def _of_texts(self, function: Callable[[tf.Tensor], Fields]) -> TextFunction:
        front_end = self.model.front_end

        def on_a_batch(text: tf.Tensor, language: tf.Tensor) -> Fields:
            return function(front_end.pad(front_end(text, language)))

        return on_a_batch if self.eager else InBatches(on_a_batch, front_end.batch_bytes)
