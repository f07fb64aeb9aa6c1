"""A part of the Earth laid flat. Map coordinates are in Earth radii, x east and y north."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from geoglot.earth.borders import Outlines
from geoglot.earth.sphere import to_degrees, to_vectors

Floats = NDArray[np.float64]

ASPECT = 2.0
"""Every map's width over its height."""


@dataclass(frozen=True)
class View(ABC):
    """A projection, and the rectangle around (`x`, `y`) that is shown."""

    x: float
    y: float
    width: float

    @property
    def bounds(self) -> tuple[float, float, float, float]:
        """Left, right, bottom and top."""
        across, up = self.width / 2, self.width / ASPECT / 2
        return self.x - across, self.x + across, self.y - up, self.y + up

    def shows(self, points: Floats, margin: float = 0.0) -> NDArray[np.bool_]:
        """Whether points `[..., 2]` lie inside the frame by `margin`, a share of its width."""
        reach = self.width * (np.array([0.5, 0.5 / ASPECT]) - margin)
        return (np.abs(points - [self.x, self.y]) <= reach).all(axis=-1)

    @abstractmethod
    def project(self, lat: ArrayLike, lon: ArrayLike) -> Floats:
        """Map coordinates `[..., 2]`."""

    @abstractmethod
    def directions(self, x: Floats, y: Floats) -> Floats:
        """The unit vectors `[..., 3]` at map coordinates."""

    @abstractmethod
    def lay_out(self, outlines: Outlines) -> list[Floats]:
        """Map coordinates for the vertices, in as many copies as it takes to cover the map."""

    @abstractmethod
    def edge(self) -> Floats:
        """A ring around all of the Earth that can be in the frame."""


@dataclass(frozen=True)
class Region(View):
    """The stereographic projection about a centre (Snyder 1987, chapter 21).

    It has no seam but the point opposite, so the date line and the poles are like anywhere else.
    """

    lat: float
    lon: float

    def project(self, lat: ArrayLike, lon: ArrayLike) -> Floats:
        local = to_vectors(lat, lon) @ self._axes().T
        return 2 * local[..., :2] / np.maximum(1 + local[..., 2:], 1e-6)

    def directions(self, x: Floats, y: Floats) -> Floats:
        squares = x * x + y * y
        local = np.stack([4 * x, 4 * y, 4 - squares], axis=-1) / (4 + squares[..., None])
        return local @ self._axes()

    def lay_out(self, outlines: Outlines) -> list[Floats]:
        return [self.project(outlines.lat, outlines.lon)]

    def edge(self) -> Floats:
        corners = np.array([[-1, -1], [-1, 1], [1, 1], [1, -1], [-1, -1]])
        return np.array([self.x, self.y]) + self.width * corners

    def _axes(self) -> Floats:
        east, up = to_vectors(0, self.lon + 90), to_vectors(self.lat, self.lon)
        return np.stack([east, np.cross(up, east), up])


# Equal Earth (Šavrič, Patterson and Jenny 2018): y is this polynomial in θ, where sin θ = M sin φ.
_HEIGHT = np.polynomial.Polynomial([0, 1.340264, 0, -0.081106, 0, 0, 0, 0.000893, 0, 0.003796])
_M = np.sqrt(3) / 2


@dataclass(frozen=True)
class World(View):
    """The Equal Earth projection about a central meridian."""

    lon: float

    def project(self, lat: ArrayLike, lon: ArrayLike) -> Floats:
        return _equal_earth(lat, (np.asarray(lon) - self.lon + 180) % 360 - 180)

    def directions(self, x: Floats, y: Floats) -> Floats:
        thetas = np.linspace(-np.pi / 3, np.pi / 3, 2001)
        theta = np.interp(y, _HEIGHT(thetas), thetas)
        lat = np.degrees(np.arcsin(np.clip(np.sin(theta) / _M, -1, 1)))
        return to_vectors(lat, self.lon + np.degrees(x / _stretch(theta)))

    def lay_out(self, outlines: Outlines) -> list[Floats]:
        turns = (0, np.copysign(360, self.lon))
        return [_equal_earth(outlines.lat, outlines.lon - self.lon + turn) for turn in turns]

    def edge(self) -> Floats:
        lat = np.linspace(-90, 90, 91)
        return np.concatenate(
            [_equal_earth(lat, -180), _equal_earth(-lat, 180), _equal_earth([-90], -180)]
        )


def _equal_earth(lat: ArrayLike, lon_from_centre: ArrayLike) -> Floats:
    theta = np.arcsin(_M * np.sin(np.radians(lat)))
    return np.stack([np.radians(lon_from_centre) * _stretch(theta), _HEIGHT(theta)], axis=-1)


def _stretch(theta: Floats) -> Floats:
    return np.cos(theta) / (_M * _HEIGHT.deriv()(theta))


# This meridian puts the seam through the Bering Strait.
WHOLE_WORLD = World(x=0.0, y=0.0, width=5.5, lon=11.0)

_WIDEST_REGION = 2.0
_NARROWEST_REGION = 0.03
_MARGIN = 1.25


def view_of(directions: Floats) -> View:
    """The closest view that shows all of some unit vectors `[points, 3]`."""
    lat, lon = to_degrees(directions)
    centre = directions.mean(axis=0)
    for _ in range(2):  # The second pass is about the first one's middle, so that north is up.
        middle = [float(angle) for angle in to_degrees(centre)]
        region = Region(0.0, 0.0, 0.0, *middle)
        x, y, width = _around(region.project(lat, lon))
        centre = region.directions(np.array(x), np.array(y))
    if width <= _WIDEST_REGION:
        return Region(x, y, max(width, _NARROWEST_REGION), *middle)

    eastward = np.sort(lon)
    gaps = np.diff(eastward, append=eastward[0] + 360)
    if gaps.max() < 170:
        return WHOLE_WORLD
    meridian = float((eastward[gaps.argmax()] + gaps.max() / 2) % 360 - 180)
    x, y, width = _around(World(0.0, 0.0, 0.0, meridian).project(lat, lon))
    if width > 0.85 * WHOLE_WORLD.width:
        return WHOLE_WORLD
    room = (WHOLE_WORLD.width - width) / ASPECT / 2
    return World(x, float(np.clip(y, -room, room)), width, meridian)


def _around(points: Floats) -> tuple[float, float, float]:
    low, high = points.min(axis=0), points.max(axis=0)
    x, y = (low + high) / 2
    return float(x), float(y), _MARGIN * float(np.max((high - low) * [1, ASPECT]))
