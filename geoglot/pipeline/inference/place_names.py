"""Coordinates and the nearest city of a point, as graph operations."""

import math

import tensorflow as tf

from geoglot.earth.gazetteer import LAT_CELLS, LON_CELLS, Gazetteer


class PlaceNames(tf.Module):
    """Maps unit vectors `[batch, 3]` to `lat`, `lon` and `place`."""

    def __init__(self, gazetteer: Gazetteer) -> None:
        super().__init__()
        with tf.device("CPU"):
            self.names, self.directions, self.candidates, self.splits = (
                tf.Variable(values, trainable=False)
                for values in (
                    tf.strings.split(gazetteer.names.tobytes(), "\n"),
                    gazetteer.directions,
                    gazetteer.candidates,
                    gazetteer.splits,
                )
            )

    def __call__(self, points: tf.Tensor) -> dict[str, tf.Tensor]:
        x, y, z = tf.unstack(points, 3, axis=-1)
        lat = tf.atan2(z, tf.sqrt(x * x + y * y)) * (180 / math.pi)
        lon = tf.atan2(y, x) * (180 / math.pi)
        row = tf.clip_by_value(tf.cast(lat + 90, tf.int32), 0, LAT_CELLS - 1)
        column = tf.clip_by_value(tf.cast(lon + 180, tf.int32), 0, LON_CELLS - 1)
        cell = row * LON_CELLS + column

        positions = tf.ragged.range(tf.gather(self.splits, cell), tf.gather(self.splits, cell + 1))
        cities, owner = tf.gather(self.candidates, positions.values), positions.value_rowids()
        gaps = tf.gather(self.directions, cities) - tf.gather(points, owner)
        squares = tf.reduce_sum(tf.square(gaps), axis=-1)
        nearest = squares <= tf.gather(tf.math.segment_min(squares, owner), owner)
        # Of cities equally near, the first is the most populous.
        city = tf.math.segment_min(tf.where(nearest, cities, tf.size(self.names) - 1), owner)
        return {"lat": lat, "lon": lon, "place": tf.gather(self.names, city)}
