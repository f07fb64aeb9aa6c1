"""A matrix product that skips what is far apart."""

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

_NEGLIGIBLE = 1e-3  # of a row's largest value
_MOST_COLUMNS = 180
_WORTHWHILE = 0.6  # of the whole product's work; gathering the rows takes the rest


class LocalProduct:
    """`weights @ matrix`, for a matrix in which columns of nearby places use the same few rows.

    The columns are cut into regions, and each region's product leaves out its negligible rows.

    Args:
        places: Of the columns, as unit vectors.

    Attributes:
        order: The column of `matrix` that each column of the product is from.
    """

    def __init__(self, matrix: tf.Tensor, places: tf.Tensor) -> None:
        self.order, self.blocks = np.arange(places.shape[0]), [(np.arange(matrix.shape[0]), matrix)]
        if not tf.executing_eagerly():  # the matrix changes as training goes on
            return
        values, regions = matrix.numpy(), _regions(places.numpy(), self.order)
        matters = np.abs(values) > _NEGLIGIBLE * np.abs(values).max(axis=1, keepdims=True)
        blocks = [(np.flatnonzero(matters[:, region].any(axis=1)), region) for region in regions]
        if sum(len(rows) * len(region) for rows, region in blocks) < _WORTHWHILE * values.size:
            self.order = np.concatenate(regions)
            self.blocks = [(block[0], tf.constant(values[np.ix_(*block)])) for block in blocks]

    def __call__(self, weights: tf.Tensor) -> tf.Tensor:
        if len(self.blocks) == 1:
            return weights @ self.blocks[0][1]
        by_row = tf.transpose(weights)  # gathering rows is several times as fast as columns
        products = [
            tf.matmul(tf.gather(by_row, rows), block, transpose_a=True)
            for rows, block in self.blocks
        ]
        return tf.concat(products, axis=1)


def _regions(places: NDArray[np.float32], chosen: NDArray[np.int64]) -> list[NDArray[np.int64]]:
    """Halves `chosen` across its widest axis, again and again, as a k-d tree does."""
    if len(chosen) <= _MOST_COLUMNS:
        return [chosen]
    along = places[chosen, places[chosen].std(axis=0).argmax()]
    halves = np.array_split(chosen[np.argsort(along, kind="stable")], 2)
    return [region for half in halves for region in _regions(places, half)]
