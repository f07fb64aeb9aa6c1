"""Convolution, and the pooling after it, over listed windows, for `PaddedSequences.slide`.

Each maps `steps` and `windows`, `[windows, width]` indices into them, to `[windows, channels]`.
"""

from typing import Any

import keras
import numpy as np
from keras import KerasTensor, ops

from geoglot.models.layers.packed_rows import unpack_rows


class Convolution(keras.layers.Layer):
    """y[i] = max_{p < pool} relu(bias + sum_j steps[windows[i, p + j]] @ kernel[j]).

    That is `Conv1D` and then `MaxPooling1D`, as one matrix product, with the same weights.

    Attributes:
        width, stride: Of the windows that it takes.
    """

    def __init__(self, inputs: int, channels: int, taps: int, pool: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.width, self.stride = taps + pool - 1, pool
        self.kernel = self.add_weight((taps, inputs, channels), "he_uniform", name="kernel")
        self.bias = self.add_weight((channels,), "zeros", name="bias")

    def call(self, steps: KerasTensor, windows: KerasTensor) -> KerasTensor:
        taps, inputs, channels = self.kernel.shape
        patches = ops.take(steps, self._before_pooling(windows), axis=0)
        patches = ops.reshape(patches, (-1, taps * inputs))
        sums = ops.matmul(patches, ops.reshape(self.kernel, (-1, channels))) + self.bias
        return self._pooled(ops.relu(sums))

    def _before_pooling(self, windows: KerasTensor) -> KerasTensor:
        """The convolution's own windows, `[windows * pool, taps]`."""
        taps = self.kernel.shape[0]
        offsets = np.add.outer(np.arange(self.stride), np.arange(taps))
        return ops.reshape(ops.take(windows, offsets, axis=1), (-1, taps))

    def _pooled(self, values: KerasTensor) -> KerasTensor:
        if self.stride == 1:
            return values
        # The pooling kernel has a faster gradient than `max`.
        channels = self.kernel.shape[2]
        pooled = ops.max_pool(ops.reshape(values, (-1, self.stride, channels)), self.stride)
        return ops.reshape(pooled, (-1, channels))


class RowConvolution(Convolution):
    """The first convolution, whose steps are packed rows of the encoding matrix.

    A batch of texts has only some hundreds of distinct rows, with about five ones each. With
    `gather`, a distinct row's product with the kernel is a sum of five of the kernel's rows, and a
    window's output is the sum of `taps` of those products. That is several times faster on a CPU,
    and needs the TensorFlow backend.
    """

    def __init__(
        self, inputs: int, channels: int, taps: int, pool: int, gather: bool, **kwargs: Any
    ) -> None:
        super().__init__(inputs, channels, taps, pool, **kwargs)
        self.gather = gather
        # It is a row's ones, not all its columns, that are the fan-in.
        self.kernel.assign(self.kernel * (inputs / 10) ** 0.5)

    def call(self, steps: KerasTensor, windows: KerasTensor, training: bool = False) -> KerasTensor:
        if self.gather:
            return self._gathered(steps, windows, training)
        matrix = unpack_rows(steps, self.kernel.shape[1])
        return super().call(ops.cast(matrix, self.compute_dtype), windows)

    def _gathered(self, steps: KerasTensor, windows: KerasTensor, training: bool) -> KerasTensor:
        import tensorflow as tf

        from geoglot.models.layers.row_sums import row_sums

        taps, inputs, channels = self.kernel.shape
        distinct, which = tf.unique(steps)
        ones = tf.cast(tf.where(unpack_rows(distinct, inputs)), tf.int32)
        # These sums are slower in bfloat16.
        by_column = tf.transpose(tf.cast(self.kernel, tf.float32), [1, 0, 2])
        by_column = tf.reshape(by_column, [inputs, -1])
        products = row_sums(by_column, ones[:, 1], ones[:, 0], tf.size(distinct), training)

        terms = self._before_pooling(tf.gather(which, windows))
        count, terms = tf.shape(terms)[0], tf.reshape(terms * taps + tf.range(taps), [-1])
        owners = tf.range(count * taps) // taps
        sums = row_sums(tf.reshape(products, [-1, channels]), terms, owners, count, training)
        # The maximum comes first, as it commutes with the rest and leaves a third of the values.
        pooled = self._pooled(sums) + tf.cast(self.bias, tf.float32)
        return tf.cast(tf.nn.relu(pooled), self.compute_dtype)
