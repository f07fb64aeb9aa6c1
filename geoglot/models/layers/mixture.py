"""The mixture of von Mises-Fisher distributions (Izbicki et al. 2019, section 3.2)."""

import math
from typing import Any

import keras
import numpy as np
from keras import KerasTensor, ops

from geoglot.earth import EARTH_RADIUS_KM
from geoglot.models.centres import Centres


def squared_chords(points: KerasTensor, directions: KerasTensor) -> KerasTensor:
    """‖x - μ‖² for `[batch, 3]` and `[components, 3]`: `[batch, components]`.

    The matrix product 2 - 2 μ·x is the same on paper, but in float32 it cannot tell places 2 km
    apart, and costs a whole nat of log-density at κ = 10⁷.
    """
    x, y, z = (ops.square(points[:, axis, None] - directions[:, axis]) for axis in range(3))
    return x + y + z


def component_area(concentrations: KerasTensor) -> KerasTensor:
    """One over the density at a component's centre: 2π (1 - exp(-2κ)) / κ.

    Equation 1, with κ (μ·x - 1) = -κ ‖x - μ‖² / 2, is exp(-κ ‖x - μ‖² / 2) over this area.
    """
    return -2 * math.pi * ops.expm1(-2 * concentrations) / concentrations


class MixtureHead(keras.layers.Layer):
    """A linear map from features to the weights of components fixed on the sphere.

    Shapes: `[batch, features]` to logits `[batch, components]`.

    Args:
        train_centres: Learn μ and κ, as the paper describes. Its authors' code freezes them.
    """

    def __init__(
        self,
        components: int,
        train_centres: bool = False,
        initializer: str = "zeros",
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.dense = keras.layers.Dense(components, kernel_initializer=initializer)

        def geometry(name: str, *shape: int, trainable: bool) -> keras.Variable:
            return self.add_weight(shape, "zeros", trainable=trainable, autocast=False, name=name)

        self.anchors = geometry("anchors", components, 3, trainable=False)
        self.offsets = geometry("offsets", components, 3, trainable=train_centres)
        self.log_concentrations = geometry("log_kappa", components, trainable=train_centres)

    def start_at(self, centres: Centres) -> None:
        self.anchors.assign(centres.directions.astype(np.float32))
        self.log_concentrations.assign(centres.log_concentrations.astype(np.float32))
        self.dense.bias.assign(centres.log_priors.astype(np.float32))

    def centres(self) -> Centres:
        values = self.directions, self.log_concentrations, self.dense.bias
        return Centres(*(ops.convert_to_numpy(value).astype(np.float64) for value in values))

    @property
    def directions(self) -> KerasTensor:
        """μ, `[components, 3]`.

        Offsets count in spreads. In radians, one step of Adam would move every centre 3 km.
        """
        spreads = ops.stop_gradient(ops.rsqrt(self.concentrations))
        moved = self.anchors + self.offsets * spreads[:, None]
        return moved / ops.norm(moved, axis=-1, keepdims=True)

    @property
    def concentrations(self) -> KerasTensor:
        """κ, `[components]`."""
        return ops.exp(self.log_concentrations)

    def call(self, features: KerasTensor) -> KerasTensor:
        return self.dense(features)

    def log_densities(self, places: KerasTensor) -> KerasTensor:
        """Each component's log-density at `[batch, 4]`: a unit vector, then an extent in km.

        With an extent of 0 this is equation 1. A place box says only that the post is somewhere
        in it, so the density gets a flat top as wide as the box: every component inside explains
        the post equally well, and none gains by being at the box's centre.
        """
        concentrations = self.concentrations
        extents = places[:, 3:] / EARTH_RADIUS_KM
        chords = ops.sqrt(squared_chords(places[:, :3], self.directions) + 1e-20)
        skirt = math.sqrt(2 * math.pi**3) * ops.rsqrt(concentrations)
        areas = component_area(concentrations) + extents * (skirt + math.pi * extents)
        return -0.5 * concentrations * ops.square(ops.relu(chords - extents)) - ops.log(areas)

    def loss(self, places: KerasTensor, logits: KerasTensor) -> KerasTensor:
        """Equation 3, fused into two log-sum-exps: `[batch]`, in nats per steradian."""
        logits = ops.cast(logits, "float32")
        joint = ops.logsumexp(logits + self.log_densities(places), axis=-1)
        return ops.logsumexp(logits, axis=-1) - joint
