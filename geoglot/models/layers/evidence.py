"""The default architecture's table, as a trained model holds it."""

from collections.abc import MutableMapping
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from geoglot.models.layers.row_sums import row_sums

_LEVELS = 31  # either side of zero; rounding to these is far below a row's sampling noise
_ROWS_AT_ONCE = 16_384


def present(ids: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """The non-zero entries of `[batch, steps]`, and the post that each belongs to."""
    cells = tf.where(ids != 0)
    return tf.cast(tf.gather_nd(ids, cells), tf.int32), tf.cast(cells[:, 0], tf.int32)


class EvidenceTable(keras.layers.Layer):
    """The sum of a table's rows for each post's ids, and their number.

    On disk, a row is a scale and small integers.

    Shapes: ids `[batch, steps]`, padded with 0, to `[batch, width]` and `[batch, 1]`.
    """

    def __init__(self, ids: int, width: int, **kwargs: Any) -> None:
        super().__init__(dtype="float32", **kwargs)
        self.table = self.add_weight((ids, width), "zeros", name="table")

    def call(self, ids: tf.Tensor, training: bool = False) -> tuple[tf.Tensor, tf.Tensor]:
        sums = row_sums(self.table.value, *present(ids), tf.shape(ids)[0], training)
        return sums, tf.math.count_nonzero(ids, axis=1, keepdims=True, dtype=tf.float32)

    def set_rows(self, rows: NDArray[np.float32]) -> None:
        """Rounds as saving will, so that calibration sees the model that is kept. Reuses `rows`."""
        store = _rounded(rows)
        self.table.assign(tf.constant(np.multiply(store["levels"], store["scales"], out=rows)))

    def save_own_variables(self, store: MutableMapping[str, Any]) -> None:
        for name, values in _rounded(self.table.numpy()).items():
            store[name] = values

    def load_own_variables(self, store: MutableMapping[str, Any]) -> None:
        levels, scales = np.asarray(store["levels"]), np.asarray(store["scales"])
        self.table.assign(tf.cast(levels, tf.float32) * scales)


def _rounded(rows: NDArray[np.float32]) -> dict[str, NDArray[Any]]:
    largest = np.maximum(rows.max(axis=1, keepdims=True), -rows.min(axis=1, keepdims=True))
    scales = np.maximum(largest / _LEVELS, np.float32(1e-12))
    levels = np.empty(rows.shape, np.int8)
    for start in range(0, len(rows), _ROWS_AT_ONCE):  # to hold no second table in float32
        some = slice(start, start + _ROWS_AT_ONCE)
        levels[some] = np.rint(rows[some] / scales[some])
    return {"levels": levels, "scales": scales}
