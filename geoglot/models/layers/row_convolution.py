"""The UnicodeCNN's first convolution, computed from packed rows."""

from typing import Any

import keras
from keras import KerasTensor, ops

from geoglot.models.layers.packed_rows import unpack_rows


class RowConvolution(keras.layers.Layer):
    """An unpadded convolution with ReLU over the encoding matrix.

        y[t] = relu(bias + sum_j unpack(rows[t + j]) @ kernel[j])

    A batch of texts has only a few hundred distinct rows. With `gather`, each is multiplied by the
    kernel once, and an output step is then the sum of `width` of those products. That is several
    times faster on a CPU and needs the TensorFlow backend; accelerators do better without it.

    Shapes: int64 `[batch, steps]` to `[batch, steps - width + 1, channels]`.
    """

    def __init__(
        self, channels: int, width: int, encoding_size: int, gather: bool, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.channels, self.width, self.encoding_size = channels, width, encoding_size
        self.gather = gather

    def build(self, input_shape: tuple[int | None, ...]) -> None:
        shape = (self.width, self.encoding_size, self.channels)
        # A row has about five ones, so it is those, not all the columns, that set the fan-in.
        spread = keras.initializers.RandomNormal(stddev=(5 * self.width) ** -0.5)
        self.kernel = self.add_weight(shape, spread, name="kernel", autocast=False)
        self.bias = self.add_weight((self.channels,), "zeros", name="bias", autocast=False)

    def call(self, rows: KerasTensor) -> KerasTensor:
        return ops.relu(self._gathered(rows) if self.gather else self._dense(rows))

    def _dense(self, rows: KerasTensor) -> KerasTensor:
        matrix, kernel, bias = (
            ops.cast(value, self.compute_dtype)
            for value in (unpack_rows(rows, self.encoding_size), self.kernel, self.bias)
        )
        return ops.conv(matrix, kernel) + bias

    def _gathered(self, rows: KerasTensor) -> KerasTensor:
        # keras.ops has no fused gather-and-sum, and unfused it is no faster than the dense form.
        import tensorflow as tf

        distinct, which = tf.unique(tf.reshape(rows, [-1]))
        products = tf.einsum("rd,jdc->rjc", unpack_rows(distinct, self.encoding_size), self.kernel)
        products = tf.reshape(products + self.bias / self.width, [-1, self.channels])

        which = tf.reshape(which, tf.shape(rows)) * self.width
        steps = tf.shape(rows)[1] - self.width + 1
        terms = tf.stack([which[:, j : j + steps] + j for j in range(self.width)], axis=-1)
        terms = tf.reshape(terms, [-1])
        sums = tf.sparse.segment_sum(products, terms, tf.range(tf.size(terms)) // self.width)
        sums = tf.reshape(sums, [tf.shape(rows)[0], steps, self.channels])
        return tf.cast(sums, self.compute_dtype)
