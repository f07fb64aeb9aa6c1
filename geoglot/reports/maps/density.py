"""A mixture's density on a grid, and the regions that hold given shares of it, in NumPy."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from geoglot.pipeline.inference.mixture import Mixture
from geoglot.reports.maps.views import Floats

_SAMPLES = 1200
_TILE = 24
_STRAYS = 0.05
_NEGLIGIBLE_MASS = 1e-3


@dataclass(frozen=True, eq=False)
class Density:
    """A mixture of von Mises-Fisher components, per steradian."""

    weights: Floats
    directions: Floats
    concentrations: Floats

    @classmethod
    def of(cls, mixture: Mixture) -> "Density":
        """Leaves out the lightest components, which are most of them and would not show."""
        order = np.argsort(mixture.weights)
        kept = order[np.cumsum(mixture.weights[order]) > _NEGLIGIBLE_MASS]
        weights = mixture.weights[kept]
        return cls(weights / weights.sum(), mixture.directions[kept], mixture.concentrations[kept])

    def blurred(self, radians: float) -> "Density":
        """A component narrower than a grid's cell could fall between its points, and vanish."""
        return Density(self.weights, self.directions, 1 / (1 / self.concentrations + radians**2))

    def samples(self) -> Floats:
        """Unit vectors drawn from the mixture (Jakob 2012), the same ones each time."""
        chance = np.random.default_rng(0)
        chosen = np.searchsorted(np.cumsum(self.weights), (np.arange(_SAMPLES) + 0.5) / _SAMPLES)
        centres, kappa = self.directions[chosen], self.concentrations[chosen, None]
        cosines = 1 + np.log1p(chance.random(kappa.shape) * np.expm1(-2 * kappa)) / kappa
        sideways = np.cross(centres, chance.normal(size=centres.shape))
        sideways /= np.linalg.norm(sideways, axis=-1, keepdims=True)
        return cosines * centres + np.sqrt(np.maximum(1 - cosines**2, 0)) * sideways

    def nearest(self, point: Floats, share: float) -> Floats:
        """Samples of the `share` of the probability that is nearest to a point, less the strays.

        Dense places in the next half of the rest come too, so that a frame does not cut a peak.
        """
        samples = self.samples()
        nearness, values = samples @ point, self.at(samples)
        near, nearly = (nearness >= np.quantile(nearness, (1 - share) / n) for n in (1, 2))
        typical = values >= np.quantile(values[near], _STRAYS)
        return samples[(near & typical) | (nearly & (values >= np.median(values)))]

    def levels(self, shares: Sequence[float]) -> Floats:
        """The density at the edge of the smallest region that holds each share (Hyndman 1996)."""
        return np.quantile(self.at(self.samples()), 1 - np.array(shares))

    def at(self, points: Floats, components: NDArray[np.bool_] | slice = slice(None)) -> Floats:
        kappa = self.concentrations[components]
        exponents = points @ (self.directions[components].T * kappa)
        exponents -= kappa
        # The floor keeps out subnormal numbers, which are slow.
        falloff = np.exp(np.maximum(exponents.astype(np.float32), -60))
        return (falloff @ self._heights(components).astype(np.float32)).astype(np.float64)

    def on_grid(self, grid: Floats, least: float) -> Floats:
        """At `[rows, columns, 3]`, leaving out what adds less than `least` across a whole tile."""
        falls = np.log(np.maximum(self._heights() / least, 1)) / self.concentrations
        reach = np.arccos(np.maximum(1 - falls, -1))
        values = np.zeros(grid.shape[:2])
        for row in range(0, grid.shape[0], _TILE):
            for column in range(0, grid.shape[1], _TILE):
                where = np.s_[row : row + _TILE, column : column + _TILE]
                tile = grid[where]
                middle = tile[tile.shape[0] // 2, tile.shape[1] // 2]
                size = np.arccos(np.clip((tile @ middle).min(), -1, 1))
                near = np.arccos(np.clip(self.directions @ middle, -1, 1)) < reach + size
                values[where] = self.at(tile.reshape(-1, 3), near).reshape(tile.shape[:2])
        return values

    def _heights(self, components: NDArray[np.bool_] | slice = slice(None)) -> Floats:
        kappa = self.concentrations[components]
        return self.weights[components] * kappa / (-2 * np.pi * np.expm1(-2 * kappa))
