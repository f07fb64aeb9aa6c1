"""Sums of a table's rows by TensorFlow's fused kernels; keras.ops would copy every row first."""

from collections.abc import Callable

import tensorflow as tf

_INDICES = tf.TensorSpec([None], tf.int32)


def row_sums(
    table: tf.Tensor, rows: tf.Tensor, owners: tf.Tensor, count: tf.Tensor, training: bool = False
) -> tf.Tensor:
    """`[count, width]`, to which `table[rows[i]]` adds at `owners[i]`. Owners must not fall.

    The table is float32, and the others int32. Give `training` to take a gradient: TensorFlow's
    own is slow, and for no rows it is uninitialised memory.
    """
    sums = (_sums_to_learn_from if training else _sums)(table, rows, owners, count)
    return tf.ensure_shape(sums, [None, table.shape[1]])


def _sums(table: tf.Tensor, rows: tf.Tensor, owners: tf.Tensor, count: tf.Tensor) -> tf.Tensor:
    return tf.sparse.segment_sum(table, rows, owners, num_segments=count)


# TensorFlow never frees a graph that has a custom gradient, so this has a small one of its own.
@tf.function(
    input_signature=[tf.TensorSpec([None, None]), _INDICES, _INDICES, tf.TensorSpec([], tf.int32)],
    autograph=False,
)
def _sums_to_learn_from(
    table: tf.Tensor, rows: tf.Tensor, owners: tf.Tensor, count: tf.Tensor
) -> tf.Tensor:
    @tf.custom_gradient
    def summed(table: tf.Tensor) -> tuple[tf.Tensor, Callable[[tf.Tensor], tf.Tensor]]:
        def gradient(upstream: tf.Tensor) -> tf.Tensor:
            return spread_sums(upstream, rows, owners, tf.shape(table)[0])

        return _sums(table, rows, owners, count), gradient

    return summed(table)


def spread_sums(
    values: tf.Tensor, rows: tf.Tensor, owners: tf.Tensor, count: tf.Tensor
) -> tf.Tensor:
    """The transpose: `[count, width]`, to which `values[owners[i]]` adds at `rows[i]`.

    Transposing a sparse matrix is a counting sort, after which each sum is made in one go. That is
    several times as fast as `SparseSegmentSumGrad`, and adds in the same order on any number of
    threads. The kernels are given columns out of order and repeated; a test holds them to that.
    """
    # A spare row, so that the product's kernel never has to share out no rows among threads.
    shape = tf.stack([tf.shape(values, tf.int64)[0], tf.cast(count, tf.int64) + 1])
    with tf.device("CPU:0"):
        uses = tf.raw_ops.SparseTensorToCSRSparseMatrix(
            indices=tf.stack([tf.cast(owners, tf.int64), tf.cast(rows, tf.int64)], axis=1),
            values=tf.ones_like(rows, tf.float32),
            dense_shape=shape,
        )
        by_row = tf.raw_ops.SparseMatrixTranspose(input=uses, type=tf.float32)
        return tf.raw_ops.SparseMatrixMatMul(a=by_row, b=values)[:-1]
