"""The character encoder: one graph function for Beam, prediction and the SavedModel."""

import numpy as np
import tensorflow as tf

from geoglot.pipeline.data.cleaning import clean
from geoglot.pipeline.data.encoding_table import EncodingTable


class CharacterEncoder(tf.Module):
    """Maps strings `[batch]` to the packed rows of their encoding matrices, `[batch, (rows)]`.

    `geoglot.models.layers.packed_rows.unpack_rows` gives the paper's 0/1 matrix, for either size.
    """

    def __init__(self, table: EncodingTable) -> None:
        super().__init__()
        starts = np.concatenate([[0], np.cumsum(table.counts)]).astype(np.int32)
        # As variables the tables stay out of the graph, which is then quick to optimise and load.
        with tf.device("CPU"):
            self.rows = tf.Variable(table.rows, trainable=False)
            self.starts = tf.Variable(starts, trainable=False)

    def __call__(self, text: tf.Tensor) -> tf.RaggedTensor:
        code_points = tf.strings.unicode_decode(clean(text), "UTF-8")
        positions = tf.ragged.range(
            tf.gather(self.starts, code_points.values),
            tf.gather(self.starts, code_points.values + 1),
        )
        return tf.RaggedTensor.from_row_splits(
            tf.gather(self.rows, positions.values),
            tf.gather(positions.row_splits, code_points.row_splits),
            validate=False,
        )
