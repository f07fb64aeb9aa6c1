"""A linear layer over a very wide and very sparse input."""

from typing import Any

import keras
from keras import KerasTensor, ops


class Bag(keras.layers.Layer):
    """The sum of a table's rows for each post's ids: counts @ table.

    The table starts at zero, so an id that training never saw says nothing. Only the rows that a
    batch uses get a gradient, or the penalty.

    Shapes: ids `[batch, steps]`, padded with 0, to `[batch, width]`.
    """

    def __init__(
        self, ids: int, width: int, penalty: keras.Regularizer | None, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.penalty = penalty
        self.table = self.add_weight((ids, width), "zeros", name="table", autocast=False)

    def call(self, ids: KerasTensor, training: bool = False) -> KerasTensor:
        owners, steps = ops.nonzero(ids)
        present = ops.take(ops.reshape(ids, [-1]), owners * ops.shape(ids)[1] + steps)
        rows = ops.take(self.table, present, axis=0)
        if training and self.penalty:
            self.add_loss(self.penalty(rows))
        sums = ops.segment_sum(rows, owners, num_segments=ops.shape(ids)[0])
        return ops.cast(sums, self.compute_dtype)
