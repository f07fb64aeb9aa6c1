"""One text's density in NumPy, and its likeliest areas."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from geoglot.earth import EARTH_RADIUS_KM

_CANDIDATES = 256
_NEGLIGIBLE = 1e-7


@dataclass(frozen=True, eq=False)
class Mixture:
    """Von Mises-Fisher components. `directions` is `[components, 3]`, and the others are flat."""

    weights: NDArray[np.float64]
    directions: NDArray[np.float64]
    concentrations: NDArray[np.float64]

    def mass_within(self, points: NDArray[np.float64], radius_km: float) -> NDArray[np.float64]:
        """The chance of being this near each unit vector `[n, 3]`.

        A component is taken as a Gaussian on the plane, so its squared distance is non-central χ².
        """
        from scipy.special import chndtr

        heavy = self.weights > _NEGLIGIBLE
        concentrations = self.concentrations[heavy]
        offsets = np.maximum(2 - 2 * points @ self.directions[heavy].T, 0) * concentrations
        reach = np.broadcast_to(_chord(radius_km) ** 2 * concentrations, offsets.shape)
        # Six spreads from the rim, a component is all inside or all outside.
        margins = np.sqrt(reach) - np.sqrt(offsets)
        inside, on_rim = (margins > 0).astype(np.float64), np.abs(margins) < 6
        inside[on_rim] = chndtr(reach[on_rim], 2, offsets[on_rim])
        return inside @ self.weights[heavy]

    def discs(self, radius_km: float) -> Iterator[tuple[NDArray[np.float64], float]]:
        """The centres and masses of discs that do not overlap, the heaviest first."""
        reach = _chord(radius_km) ** 2 * self.concentrations
        centres = self.directions[np.argsort(self.weights * np.expm1(-reach / 2))[:_CANDIDATES]]
        masses = self.mass_within(centres, radius_km)
        while len(centres):
            best = masses.argmax()
            yield centres[best], float(masses[best])
            apart = np.linalg.norm(centres - centres[best], axis=1) >= _chord(2 * radius_km)
            centres, masses = centres[apart], masses[apart]


def _chord(km: float) -> float:
    return 2 * np.sin(min(km / EARTH_RADIUS_KM, np.pi) / 2)
