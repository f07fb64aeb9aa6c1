"""A trained model's features, as a Keras layer for a new task."""

from typing import Any

import keras
from keras import KerasTensor, ops

from geoglot.models.hardware import computing_in
from geoglot.pipeline.model import Model


class FeatureLayer(keras.layers.Layer):
    """Maps what `Locator.encode` gives, int64 `[batch, steps]`, to features `[batch, width]`.

    It has its own copy of the weights, so training it leaves the locator as it was.
    """

    def __init__(self, model: Model, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        with computing_in("float32"):
            self.features = model.architecture.features(model.manifest.layout)
        self.width = self.call(ops.zeros((1, 1), "int64")).shape[-1]
        self.features.set_weights(model.network.features.get_weights())
        self.built = True

    def call(self, inputs: KerasTensor, training: bool = False) -> KerasTensor:
        return self.features(ops.cast(inputs, "int64"), training=training)["features"]

    def compute_output_shape(self, input_shape: tuple[int | None, ...]) -> tuple[int | None, int]:
        return input_shape[0], self.width
