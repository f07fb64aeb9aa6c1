"""Double regression: one network for latitude and one for longitude."""

import math
from typing import Any

import keras
import numpy as np
from keras import KerasTensor, layers, ops
from numpy.typing import NDArray

from geoglot.earth.sphere import to_degrees

QUANTILE = 0.5


class QuantileHead(layers.Layer):
    """Two dense ReLU layers and a linear output for each coordinate, on its half of the features.

    Outputs count from the training posts' centre, in units of their spread. So one learning rate
    suits a canton and a continent, and a region may straddle the date line.

    Shapes: `[batch, features]` to `[batch, 2]`.
    """

    def __init__(self, units: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.towers = [
            keras.Sequential(
                [layers.Dense(units, "relu"), layers.Dense(units, "relu"), layers.Dense(1)]
            )
            for _ in range(2)
        ]
        self.centre = self.add_weight((2,), "zeros", trainable=False, autocast=False, name="centre")
        self.spread = self.add_weight((2,), "ones", trainable=False, autocast=False, name="spread")

    def start_at(self, points: NDArray[np.float64]) -> None:
        """Takes the centre and spread from unit vectors `[posts, 3]`."""
        self.centre.assign(np.radians(to_degrees(points.mean(axis=0)), dtype=np.float32))
        self.spread.assign(ops.ones(2))
        offsets = self._standardized(ops.convert_to_tensor(points, "float32"))
        self.spread.assign(ops.maximum(ops.sqrt(ops.mean(ops.square(offsets), axis=0)), 1e-4))

    def call(self, features: KerasTensor) -> KerasTensor:
        halves = ops.split(features, 2, axis=-1)
        return ops.concatenate([tower(x) for tower, x in zip(self.towers, halves, strict=True)], -1)

    def points(self, outputs: KerasTensor) -> KerasTensor:
        """Outputs as unit vectors `[batch, 3]`."""
        lat, lon = ops.unstack(self.centre + outputs * self.spread, 2, axis=-1)
        lat = ops.clip(lat, -math.pi / 2, math.pi / 2)
        columns = [ops.cos(lat) * ops.cos(lon), ops.cos(lat) * ops.sin(lon), ops.sin(lat)]
        return ops.stack(columns, axis=-1)

    def loss(self, places: KerasTensor, outputs: KerasTensor) -> KerasTensor:
        """The quantile loss max(q e, (q - 1) e) of each error e, summed over the two: `[batch]`."""
        errors = self._standardized(places[:, :3]) - outputs
        return ops.sum(ops.maximum(QUANTILE * errors, (QUANTILE - 1) * errors), axis=-1)

    def _standardized(self, points: KerasTensor) -> KerasTensor:
        x, y, z = ops.unstack(points, 3, axis=-1)
        angles = ops.stack([ops.arctan2(z, ops.sqrt(x * x + y * y)), ops.arctan2(y, x)], axis=-1)
        return (ops.mod(angles - self.centre + math.pi, 2 * math.pi) - math.pi) / self.spread
