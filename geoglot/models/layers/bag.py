"""A linear layer over a very wide and very sparse input."""

from typing import Any

import keras
from keras import KerasTensor, ops


class Bag(keras.layers.Layer):
    """The sum of a table's rows for each post's ids: counts @ table.

    The table starts at zero, so an id that training never saw says nothing. Only the rows that a
    batch uses get a gradient. The penalty keeps to those rows too: each use of an id is charged
    times its `rarity`, the number of training posts per use, which over a pass is the penalty on
    the whole table.

    Shapes: ids `[batch, steps]`, padded with 0, to `[batch, width]`.
    """

    def __init__(self, ids: int, width: int, l1: float, l2: float, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.l1, self.l2 = l1, l2
        self.table = self.add_weight((ids, width), "zeros", name="table", autocast=False)
        self.rarity = self.add_weight(
            (ids,), "ones", name="rarity", trainable=False, autocast=False
        )

    def call(self, ids: KerasTensor, training: bool = False) -> KerasTensor:
        owners, steps = ops.nonzero(ids)
        present = ops.take(ops.reshape(ids, [-1]), owners * ops.shape(ids)[1] + steps)
        rows = ops.take(self.table, present, axis=0)
        if training and (self.l1 or self.l2):
            costs = ops.sum(self.l1 * ops.abs(rows) + self.l2 * ops.square(rows), axis=-1)
            posts = ops.cast(ops.shape(ids)[0], "float32")
            self.add_loss(ops.sum(costs * ops.take(self.rarity, present, axis=0)) / posts)
        sums = ops.segment_sum(rows, owners, num_segments=ops.shape(ids)[0])
        return ops.cast(sums, self.compute_dtype)
