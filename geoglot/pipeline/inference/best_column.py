"""The best column of a matrix product, without most of the product."""

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

_MOST_COLUMNS = 180  # in a region
_NEGLIGIBLE = 1e-3  # of a row's largest value
_ROUNDING = 1e-5
_FEW_ROWS = 0.6  # of them all; with more, gathering them costs more than it saves

Columns = NDArray[np.int64]


class BestColumn:
    """For each post, the argmax and the maximum of `weights @ matrix`. No weight is negative.

    The columns stand for places, and are cut into regions. One narrow product gives, for each
    region, a total that one of its columns reaches and a total that none can pass. Only the regions
    that could still win are scored in full: for a tweet, about two in sixteen. Each of those
    leaves out the matrix's rows that are negligible there, which can cost a total 0.1% of the most.

    Args:
        places: Of the columns, as unit vectors.
    """

    def __init__(self, matrix: tf.Tensor, places: tf.Tensor) -> None:
        self.matrix: tf.Tensor | None = matrix
        # In a graph, the matrix is one that changes as training goes on.
        if not tf.executing_eagerly() or matrix.shape[1] <= 2 * _MOST_COLUMNS:
            return
        self.matrix, values = None, matrix.numpy()
        regions = _regions(places.numpy(), np.arange(values.shape[1]))
        widest = max(map(len, regions))
        self.columns = np.stack([np.resize(region, widest) for region in regions])
        least = _NEGLIGIBLE * np.abs(values).max(axis=1)
        self.blocks, reached, ceilings = [], [], []
        for columns in self.columns:
            block = values[:, columns]
            reached.append(block[:, block.sum(axis=0).argmax()])
            ceilings.append(block.max(axis=1))
            rows = np.flatnonzero(np.abs(block).max(axis=1) > least)
            few = len(rows) < _FEW_ROWS * len(block)
            self.blocks.append(
                (rows, tf.constant(block[rows])) if few else (None, tf.constant(block))
            )
        self.bounds = tf.constant(np.stack(reached + ceilings, axis=1))

    def __call__(self, weights: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        if self.matrix is not None:
            totals = weights @ self.matrix
            return tf.argmax(totals, axis=-1), tf.reduce_max(totals, axis=-1)

        reached, ceilings = tf.split(weights @ self.bounds, 2, axis=1)
        to_beat = tf.reduce_max(reached, axis=1, keepdims=True)
        contenders = ~(ceilings < to_beat - _ROUNDING * tf.abs(to_beat))
        regions, owners = tf.unstack(tf.where(tf.transpose(contenders)), 2, axis=1)
        by_region = tf.dynamic_partition(owners, tf.cast(regions, tf.int32), len(self.blocks))
        products = []
        for own, (rows, block) in zip(by_region, self.blocks, strict=True):
            some = tf.gather(weights, own)
            products.append((some if rows is None else tf.gather(some, rows, axis=1)) @ block)
        totals = tf.concat(products, axis=0)

        batch, peaks = tf.shape(weights)[0], tf.reduce_max(totals, axis=1)
        best = tf.math.unsorted_segment_max(peaks, owners, batch)
        contests = tf.where(~(peaks < tf.gather(best, owners)))[:, 0]
        won = tf.math.unsorted_segment_min(contests, tf.gather(owners, contests), batch)
        cells = tf.stack([tf.gather(regions, won), tf.argmax(tf.gather(totals, won), axis=1)], 1)
        return tf.gather_nd(self.columns, cells), best


def _regions(places: NDArray[np.float32], chosen: Columns) -> list[Columns]:
    """Halves `chosen` across its widest axis, again and again, as a k-d tree does."""
    if len(chosen) <= _MOST_COLUMNS:
        return [chosen]
    along = places[chosen, places[chosen].std(axis=0).argmax()]
    halves = np.array_split(chosen[np.argsort(along, kind="stable")], 2)
    return [region for half in halves for region in _regions(places, half)]
