"""Convolution and pooling over listed windows, for `PaddedSequences.slide`.

Each maps `steps` and `windows`, `[windows, width]` indices into them, to `[windows, channels]`.
"""

from typing import Any

import keras
from keras import KerasTensor, ops

from geoglot.models.layers.packed_rows import unpack_rows


class Convolution(keras.layers.Layer):
    """y[i] = relu(bias + sum_j steps[windows[i, j]] @ kernel[j]), as one matrix product.

    The weights have the shapes of `keras.layers.Conv1D`'s.
    """

    def __init__(self, inputs: int, channels: int, width: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.kernel = self.add_weight((width, inputs, channels), "he_uniform", name="kernel")
        self.bias = self.add_weight((channels,), "zeros", name="bias")

    def call(self, steps: KerasTensor, windows: KerasTensor) -> KerasTensor:
        width, inputs, channels = self.kernel.shape
        patches = ops.reshape(ops.take(steps, windows, axis=0), (-1, width * inputs))
        return ops.relu(ops.matmul(patches, ops.reshape(self.kernel, (-1, channels))) + self.bias)


class RowConvolution(Convolution):
    """The first convolution, whose steps are packed rows of the encoding matrix.

    A batch of texts has only a few hundred distinct rows. With `gather`, each is multiplied by the
    kernel once, and a window's output is the sum of `width` of those products. That is several
    times faster on a CPU, and needs the TensorFlow backend. Its gradient is slower than the matrix
    product's, so training does without it.
    """

    def __init__(self, inputs: int, channels: int, width: int, gather: bool, **kwargs: Any) -> None:
        super().__init__(inputs, channels, width, **kwargs)
        self.gather = gather
        # A row has about five ones, so it is those, not all the columns, that are the fan-in.
        self.kernel.assign(self.kernel * (inputs / 10) ** 0.5)

    def call(self, steps: KerasTensor, windows: KerasTensor, training: bool = False) -> KerasTensor:
        if self.gather and not training:
            return self._gathered(steps, windows)
        matrix = unpack_rows(steps, self.kernel.shape[1])
        return super().call(ops.cast(matrix, self.compute_dtype), windows)

    def _gathered(self, steps: KerasTensor, windows: KerasTensor) -> KerasTensor:
        # keras.ops has no fused gather-and-sum, and unfused it gains little.
        import tensorflow as tf

        width, inputs, channels = self.kernel.shape
        distinct, which = tf.unique(steps)
        kernel, bias = tf.cast(self.kernel, tf.float32), tf.cast(self.bias, tf.float32)
        products = tf.matmul(unpack_rows(distinct, inputs)[None], kernel) + bias / width
        terms = tf.reshape(tf.gather(which, windows) + tf.range(width) * tf.size(distinct), [-1])
        sums = tf.sparse.segment_sum(
            tf.reshape(products, [-1, channels]), terms, tf.range(tf.size(terms)) // width
        )
        return tf.cast(tf.nn.relu(sums), self.compute_dtype)


def max_pooling(steps: KerasTensor, windows: KerasTensor) -> KerasTensor:
    """y[i] = max_j steps[windows[i, j]]. The pooling kernel has a faster gradient than `max`."""
    width, channels = windows.shape[1], steps.shape[-1]
    pooled = ops.max_pool(ops.take(steps, windows, axis=0), width)
    return ops.reshape(pooled, (-1, channels))
