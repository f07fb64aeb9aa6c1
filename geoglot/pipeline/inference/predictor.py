"""Strings to predictions in one graph. Python, the commands and the SavedModel all run this."""

from collections.abc import Callable
from functools import cached_property
from typing import TypeAlias

import tensorflow as tf

from geoglot.errors import GeoglotError
from geoglot.pipeline.inference.estimators import FARTHEST_KM, estimator_of
from geoglot.pipeline.inference.place_names import PlaceNames
from geoglot.pipeline.inference.points import RULES, Rule
from geoglot.pipeline.model import Model

STRINGS = tf.TensorSpec([None], tf.string)
_BATCH = 512

Fields = dict[str, tf.Tensor]
GraphFunction: TypeAlias = tf.types.experimental.PolymorphicFunction


class Predictor:
    """Graph functions of `text` and `language`, both strings `[batch]`."""

    def __init__(self, model: Model, rule: Rule = "median") -> None:
        if rule not in RULES:
            raise GeoglotError(f"cannot optimize {rule!r}; choose from {', '.join(RULES)}")
        self.model, self.calibration = model, model.manifest.calibration
        self.place_names = PlaceNames(model.gazetteer)
        if "location" in model.network.targets:
            self.estimator = estimator_of(model.network, rule, self.calibration)
            self.radius_scale = self.calibration.radius_scales.get(rule, 1.0)
            self.blank_radius_km = self.calibration.blank_radii_km.get(rule, FARTHEST_KM)

    @cached_property
    def predict(self) -> GraphFunction:
        """The fields of a prediction. One that the model has no output for is left out."""
        return self._over_batches(self._fields)

    @cached_property
    def outputs(self) -> GraphFunction:
        """The network's outputs, before calibration."""
        return self._over_batches(self.model.network)

    @cached_property
    def embed(self) -> GraphFunction:
        features = self.model.network.features
        return self._over_batches(
            lambda inputs: {"features": tf.cast(features(inputs)["features"], tf.float32)}
        )

    def _fields(self, inputs: tf.Tensor) -> Fields:
        layout, outputs = self.model.manifest.layout, self.model.network(inputs)
        fields: Fields = {}
        if "location" in outputs:
            points = self.estimator.points(outputs["location"])
            radii = self.estimator.radii_km(outputs["location"], points)
            fields |= self.place_names(points)
            least = tf.where(inputs[:, 0] == 0, self.blank_radius_km, 0.0)
            fields["radius_km"] = tf.clip_by_value(radii * self.radius_scale, least, FARTHEST_KM)
        if "country" in outputs:
            chances = tf.nn.softmax(outputs["country"] / self.calibration.country_temperature)
            fields["country"] = tf.gather(layout.countries, tf.argmax(chances, axis=-1))
            fields["country_probability"] = tf.reduce_max(chances, axis=-1)
        if "language" in outputs:
            fields["language"] = tf.gather(layout.languages, tf.argmax(outputs["language"], -1))
        return fields

    def _over_batches(self, function: Callable[[tf.Tensor], Fields]) -> GraphFunction:
        """Runs `function` on batches of like length, and returns its results in input order."""
        one_batch = tf.function(function, autograph=False).get_concrete_function(
            tf.TensorSpec([None, None], tf.int64)
        )

        @tf.function(input_signature=[STRINGS, STRINGS], autograph=False)
        def run(text: tf.Tensor, language: tf.Tensor) -> Fields:
            front_end = self.model.front_end
            # Some kernels refuse an empty batch, so that gets one empty text, dropped at the end.
            size = tf.size(text)
            filler = [[0, tf.cast(size == 0, tf.int32)]]
            sequences = front_end(
                *(tf.pad(x, filler, constant_values="") for x in (text, language))
            )
            order = tf.argsort(sequences.row_lengths(), stable=True)
            batches = -(-tf.size(order) // _BATCH)

            def step(number: tf.Tensor, results: dict) -> tuple[tf.Tensor, dict]:
                chosen = order[number * _BATCH : (number + 1) * _BATCH]
                fields = one_batch(front_end.pad(tf.gather(sequences, chosen)))
                return number + 1, {key: results[key].write(number, fields[key]) for key in fields}

            empty = {
                key: tf.TensorArray(
                    field.dtype, batches, infer_shape=False, element_shape=field.shape
                )
                for key, field in one_batch.structured_outputs.items()
            }
            _, results = tf.while_loop(
                lambda number, _: number < batches, step, (0, empty), parallel_iterations=2
            )
            positions = tf.math.invert_permutation(order)[:size]
            return {key: tf.gather(array.concat(), positions) for key, array in results.items()}

        return run
