"""An index for finding the nearest city with nothing but array look-ups."""

from dataclasses import dataclass
from functools import cache
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from geoglot.earth import EARTH_RADIUS_KM
from geoglot.earth.cities import City, cities
from geoglot.earth.sphere import to_vectors

LAT_CELLS, LON_CELLS = 180, 360
_CELL_DIAGONAL = np.radians(1.42)
_PEOPLE_A_SQUARE_KM = 12_000  # as in a large city's core
_DISTRICT_SHARE = 0.25  # of its city's population, at most


@dataclass(frozen=True, eq=False)
class Gazetteer:
    """Cities, and for each one-degree cell those that can be the nearest to a point in it.

    Cells run east from 180° W, and row by row north from the South Pole. Cell `i` has the cities
    `candidates[splits[i]:splits[i + 1]]`. `names` is UTF-8, with a line for each city,
    the most populous first.
    """

    names: NDArray[np.uint8]
    directions: NDArray[np.float32]
    candidates: NDArray[np.int32]
    splits: NDArray[np.int32]

    def largest_within(self, centre: NDArray[np.float64], radius_km: float) -> str | None:
        """The most populous city that is this near to a unit vector, if there is one."""
        gaps_km = np.linalg.norm(self.directions - centre, axis=1) * EARTH_RADIUS_KM
        inside = np.flatnonzero(gaps_km <= radius_km)
        return self.names.tobytes().split(b"\n")[inside[0]].decode() if len(inside) else None


@cache
def whole_cities() -> tuple[City, ...]:
    """Every city that is not in the core of a much larger one: Berlin, and not Mitte."""
    from scipy.spatial import KDTree

    every = cities()
    directions = to_vectors([city.lat for city in every], [city.lon for city in every])
    cores_km = np.sqrt([city.population / (np.pi * _PEOPLE_A_SQUARE_KM) for city in every])
    inside = KDTree(directions).query_ball_point(directions, cores_km / EARTH_RADIUS_KM)
    districts = {
        at
        for city, neighbours in zip(every, inside, strict=True)
        for at in neighbours
        if every[at].country == city.country
        and every[at].population < _DISTRICT_SHARE * city.population
    }
    return tuple(city for at, city in enumerate(every) if at not in districts)


@cache
def build_gazetteer() -> Gazetteer:
    from scipy.spatial import KDTree

    named = whole_cities()
    directions = to_vectors([city.lat for city in named], [city.lon for city in named])
    lat, lon = np.mgrid[:LAT_CELLS, :LON_CELLS].reshape(2, -1)
    centres = to_vectors(lat - 89.5, lon - 179.5)
    tree = KDTree(directions)
    # By the triangle inequality, no city farther than this can win anywhere in the cell.
    near = tree.query_ball_point(centres, tree.query(centres)[0] + _CELL_DIAGONAL)
    return Gazetteer(
        names=np.frombuffer("\n".join(city.name for city in named).encode(), np.uint8),
        directions=directions.astype(np.float32),
        candidates=np.fromiter(chain.from_iterable(near), np.int32),
        splits=np.cumsum([0, *map(len, near)], dtype=np.int32),
    )
