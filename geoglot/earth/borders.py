"""Coasts, lakes and borders, from Natural Earth (public domain). See scripts/make_borders.py."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from geoglot.earth import EARTH_RADIUS_KM

Layer = Literal["land", "lakes", "borders"]


@dataclass(frozen=True, eq=False)
class Outlines:
    """Rings or lines, end to end. `part` numbers the one that each vertex belongs to.

    A ring ends on its first vertex, and runs clockwise unless it is a hole. No part crosses the
    date line: land is cut there.
    """

    lat: NDArray[np.float64]
    lon: NDArray[np.float64]
    part: NDArray[np.int64]

    def only(self, vertices: NDArray[np.bool_]) -> "Outlines":
        return Outlines(self.lat[vertices], self.lon[vertices], self.part[vertices])


def outlines(layer: Layer, tolerance_km: float = 0.0) -> Outlines:
    """The rings of `land` or `lakes`, or the lines of `borders`, less detail that is too small."""
    everything, deviations_km = _stored(layer)
    kept = everything.only(deviations_km >= tolerance_km)
    fewest = 2 if layer == "borders" else 4
    return kept.only(np.bincount(kept.part)[kept.part] >= fewest)


@cache
def _stored(layer: Layer) -> tuple[Outlines, NDArray[np.float64]]:
    """Every vertex, and at most how far the outline moves without it."""
    with files(__package__).joinpath("borders.npz").open("rb") as file, np.load(file) as arrays:
        moves, ranks, lengths = (arrays[f"{layer}_{key}"] for key in ("moves", "ranks", "lengths"))
        step = float(arrays["step_degrees"])
    zigzag = np.tensordot(256 ** np.arange(4), moves, 1)
    lon, lat = np.cumsum((zigzag >> 1) ^ -(zigzag & 1), axis=-1) * step
    part = np.repeat(np.arange(len(lengths)), lengths)
    return Outlines(lat, lon, part), 2.0 ** (ranks + 1) * np.radians(step) * EARTH_RADIUS_KM
