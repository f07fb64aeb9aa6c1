"""Sums of a table's rows by TensorFlow's fused kernels; keras.ops would copy every row first."""

from collections.abc import Callable

import tensorflow as tf


def row_sums(table: tf.Tensor, rows: tf.Tensor, owners: tf.Tensor, count: tf.Tensor) -> tf.Tensor:
    """`[count, width]`, to which `table[rows[i]]` adds at `owners[i]`. Owners must not fall."""

    @tf.custom_gradient
    def summed(table: tf.Tensor) -> tuple[tf.Tensor, Callable[[tf.Tensor], tf.Tensor]]:
        def gradient(upstream: tf.Tensor) -> tf.Tensor:
            return spread_sums(upstream, rows, owners, tf.shape(table)[0])

        return tf.sparse.segment_sum(table, rows, owners, num_segments=count), gradient

    return tf.ensure_shape(summed(tf.convert_to_tensor(table)), [None, table.shape[1]])


def spread_sums(
    values: tf.Tensor, rows: tf.Tensor, owners: tf.Tensor, count: tf.Tensor
) -> tf.Tensor:
    """The transpose: `[count, width]`, to which `values[owners[i]]` adds at `rows[i]`.

    Transposing a sparse matrix is a counting sort, after which each sum is made in one go. That is
    several times as fast as `SparseSegmentSumGrad`, and adds in the same order on any number of
    threads.
    """
    with tf.device("CPU:0"):
        uses = tf.raw_ops.SparseTensorToCSRSparseMatrix(
            indices=tf.stack([tf.cast(owners, tf.int64), tf.cast(rows, tf.int64)], axis=1),
            values=tf.ones_like(rows, tf.float32),
            dense_shape=tf.stack([tf.shape(values, tf.int64)[0], tf.cast(count, tf.int64)]),
        )
        by_row = tf.raw_ops.SparseMatrixTranspose(input=uses, type=tf.float32)
        return tf.raw_ops.SparseMatrixMatMul(a=by_row, b=values)
