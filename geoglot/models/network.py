"""Features plus heads: the Keras model of every architecture."""

from collections.abc import Callable
from typing import Any

import keras
from keras import KerasTensor, ops

from geoglot.models.architecture import Architecture, Layout


class Network(keras.Model):
    """Maps int64 `[batch, steps]` to `location`, and to `country` and `language` logits.

    Args:
        features: To stand in for the architecture's own, while learning.
    """

    def __init__(
        self,
        architecture: Architecture,
        layout: Layout,
        features: keras.layers.Layer | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.penalty = architecture.penalty
        self.features = architecture.features(layout) if features is None else features
        self.heads = architecture.heads(layout)
        self.targets = tuple(self(ops.zeros((1, 1), "int64")))

    def call(self, inputs: KerasTensor, training: bool = False) -> dict[str, KerasTensor]:
        # Under MirroredStrategy, Keras builds the model on the mean of the devices' batches.
        if not isinstance(inputs, tuple):
            inputs = ops.cast(inputs, "int64")
        outputs = self.features(inputs, training=training)
        features = outputs.pop("features")
        outputs.update({name: head(features) for name, head in self.heads.items()})
        # Only in training, so that validation losses compare across strengths of the penalty.
        if training and self.penalty:
            kernels = [weight for weight in self.trainable_weights if "kernel" in weight.name]
            self.add_loss(sum(self.penalty(ops.cast(kernel, "float32")) for kernel in kernels))
        return {name: ops.cast(output, "float32") for name, output in outputs.items()}

    def multitask_losses(self) -> dict[str, Callable[[KerasTensor, KerasTensor], KerasTensor]]:
        """A loss for each output. They are summed with equal weights, as in the paper."""
        return {
            name: self.heads[name].loss if name == "location" else _cross_entropy
            for name in self.targets
        }


def _cross_entropy(classes: KerasTensor, logits: KerasTensor) -> KerasTensor:
    return keras.losses.sparse_categorical_crossentropy(classes, logits, from_logits=True)
