"""An index for finding the nearest city with nothing but array look-ups."""

from dataclasses import dataclass
from functools import cache
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from geoglot.earth.cities import cities
from geoglot.earth.sphere import to_vectors

LAT_CELLS, LON_CELLS = 180, 360
_CELL_DIAGONAL = np.radians(1.42)


@dataclass(frozen=True, eq=False)
class Gazetteer:
    """Cities, and for each one-degree cell those that can be the nearest to a point in it.

    Cells run east from 180° W, and row by row north from the South Pole. Cell `i` has the cities
    `candidates[splits[i]:splits[i + 1]]`. `names` is UTF-8, with a line for each city.
    """

    names: NDArray[np.uint8]
    directions: NDArray[np.float32]
    candidates: NDArray[np.int32]
    splits: NDArray[np.int32]


@cache
def build_gazetteer() -> Gazetteer:
    from scipy.spatial import KDTree

    directions = to_vectors([city.lat for city in cities()], [city.lon for city in cities()])
    lat, lon = np.mgrid[:LAT_CELLS, :LON_CELLS].reshape(2, -1)
    centres = to_vectors(lat - 89.5, lon - 179.5)
    tree = KDTree(directions)
    # By the triangle inequality, no city farther than this can win anywhere in the cell.
    near = tree.query_ball_point(centres, tree.query(centres)[0] + _CELL_DIAGONAL)
    return Gazetteer(
        names=np.frombuffer("\n".join(city.name for city in cities()).encode(), np.uint8),
        directions=directions.astype(np.float32),
        candidates=np.fromiter(chain.from_iterable(near), np.int32),
        splits=np.cumsum([0, *map(len, near)], dtype=np.int32),
    )
