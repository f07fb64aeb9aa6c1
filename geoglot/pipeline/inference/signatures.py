"""What a SavedModel can be asked. The server batches along the first axis of every tensor."""

from typing import TypeAlias

import numpy as np
import tensorflow as tf

from geoglot.earth.sphere import to_degrees
from geoglot.models.layers.mixture import MixtureHead
from geoglot.pipeline.inference.batching import Fields, TextFunction
from geoglot.pipeline.inference.predictor import Predictor

DEFAULT = "serving_default"
WITH_LANGUAGE = "with_language"
_TOP_COMPONENTS = 32

Signature: TypeAlias = tf.types.experimental.ConcreteFunction


def signatures_of(predictor: Predictor) -> dict[str, Signature]:
    """Each takes `text`. Where the model reads it, each has a twin that takes `language` too."""
    functions: dict[str, TextFunction] = {DEFAULT: predictor.predict, "features": predictor.embed}
    if isinstance(head := predictor.model.network.heads.get("location"), MixtureHead):
        functions["components"] = _top_components(predictor, head)

    signatures = {}
    for name, function in functions.items():
        signatures[name] = _traced(function, "text")
        if predictor.model.front_end.reads_language:
            twin = WITH_LANGUAGE if name == DEFAULT else f"{name}_{WITH_LANGUAGE}"
            signatures[twin] = _traced(function, "text", "language")
    return signatures


def _traced(function: TextFunction, *inputs: str) -> Signature:
    def serve(text: tf.Tensor, language: tf.Tensor | None = None) -> Fields:
        return function(text, tf.zeros_like(text) if language is None else language)

    specs = {name: tf.TensorSpec([None], tf.string, name) for name in inputs}
    return tf.function(serve, autograph=False).get_concrete_function(**specs)


def _top_components(predictor: Predictor, head: MixtureHead) -> TextFunction:
    """The heaviest components of the calibrated mixture, in order, as `[batch, top]`."""
    outputs, centres = predictor.outputs, head.centres()
    lat, lon = to_degrees(centres.directions)
    columns = {"lat": lat, "lon": lon, "concentration": np.exp(centres.log_concentrations)}

    def components(text: tf.Tensor, language: tf.Tensor) -> Fields:
        logits = outputs(text, language)["location"] / predictor.calibration.location_temperature
        weights, chosen = tf.math.top_k(tf.nn.softmax(logits), min(_TOP_COMPONENTS, len(lat)))
        return {"weight": weights} | {
            name: tf.gather(values.astype(np.float32), chosen) for name, values in columns.items()
        }

    return components
